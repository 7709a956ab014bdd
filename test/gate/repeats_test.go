package gate

import (
	"fmt"
	"strings"
	"testing"

	"lua-agent-builder/test/need"
)

// newCostlyProject has an installer that is much work to follow, and a script that runs it 2,000 times.
func newCostlyProject(t *testing.T) *project {
	t.Helper()
	p := newProject(t)
	var installer strings.Builder
	installer.WriteString("#!/bin/bash\necho npm run $1\n")
	for i := range 150 {
		fmt.Fprintf(&installer, "test -f a%d && v=${v}%d || v=x$v; mkdir -p \"$v\"\n", i, i)
	}
	p.write("install.sh", installer.String()+"./steps/$STEP-$1.sh\nsh next.sh\n")
	p.write("setup.sh", "#!/bin/bash\n"+strings.Repeat("flags=$(STEP=get ./install.sh tools)\n", 10))
	p.write("all.sh", "#!/bin/bash\n"+strings.Repeat(". ./setup.sh\n", 200))
	p.write("steps/get-tools.sh", "ls\n")
	p.write("steps/get-agent.sh", "ls\n")
	p.write("steps/put-tools.sh", "ls\n")
	p.write("steps/put-agent.sh", "lua deploy all\n")
	p.write("ship.sh", "lua deploy all\n")
	return p
}

func TestACostlyScriptIsNotFollowedAgain(t *testing.T) {
	need.Unix(t)
	if v := newCostlyProject(t).judge("./all.sh"); !fits("none", v.Decision) {
		t.Error(v.Reason())
	}
}

func TestADeployAmongRunsOfACostlyScript(t *testing.T) {
	need.Unix(t)
	const get, put = "STEP=get ./install.sh ", "STEP=put ./install.sh "
	for name, last := range map[string]string{
		"after them":      "./ship.sh",
		"other arguments": strings.Repeat(put+"tools\n", 3) + put + "agent",
		"other variables": strings.Repeat(get+"agent\n", 3) + put + "agent",
		"a new file":      strings.Repeat(get+"tools\n", 3) + "echo ./ship.sh > next.sh\n" + get + "tools",
		"what it printed": strings.Repeat("a=$("+get+"ship)\n", 4) + `eval "$a"`,
		"a new pair":      strings.Repeat(get+"agent\n"+put+"tools\n", 3) + put + "agent",
	} {
		t.Run(name, func(t *testing.T) {
			p := newCostlyProject(t)
			p.write("package.json", `{"scripts": {"ship": "lua deploy all"}}`)
			p.write("job.sh", "#!/bin/bash\n. ./setup.sh\n"+last+"\n")
			if v := p.judge("./job.sh"); !fits("stop", v.Decision) || strings.Contains(v.Reason(), "COMMAND_UNCHECKED") {
				t.Errorf("got %v", v.Decision)
			}
		})
	}
}
