package gate

import (
	"math/rand/v2"
	"strings"
	"testing"

	"lua-agent-builder/lib/policy/lua"
	"lua-agent-builder/test/need"
)

// The rule sets read the arguments of many programs. A crash on an odd list would
// leave the rest of the line to the rule for failure.
func TestNoOddArgumentsHideWhatFollows(t *testing.T) {
	need.Unix(t)
	programs := strings.Fields("cp mv ln rsync install tee dd tar unzip zip sed awk jq perl find git grep rg diff wc " +
		"openssl curl wget http irm claude node rm chmod unknown $X")
	words := strings.Fields(`'' - -- -t -n -i -e -f -x -C -c -o -d -X -m -name -delete --next --arg --exclude --settings ` +
		`--target-directory= -Me: s s/ s/A=/b/ /A=/d of= = @ : . ./ .env .env.bak agents plugin marketplace disable ` +
		`log diff show grep mv rm POST https:// https://api.heylua.ai .claude/settings.json $Y "$Y" "$Y/" *`)
	p := newProject(t)
	p.write(".env", "LUA_API_KEY=made-up\n")
	random := rand.New(rand.NewPCG(1, 2))
	for range 6000 {
		line := programs[random.IntN(len(programs))]
		for range random.IntN(5) {
			line += " " + words[random.IntN(len(words))]
		}
		if v := p.judge(line + "; lua deploy all"); !v.Has(lua.DeployBare) {
			t.Errorf("%s: %s", line, v.Reason())
		}
	}
}
