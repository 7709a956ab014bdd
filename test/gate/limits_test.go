package gate

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"lua-agent-builder/lib/policy/lua"
	"lua-agent-builder/test/need"
)

// hostile holds text that is past a limit, or near one. Each is judged with a
// deploy after it, which must be stopped, and with ls, which must not be.
var hostile = map[string]func() string{
	"subshells":     func() string { return strings.Repeat("( ", 500_000) + "true" + strings.Repeat(" )", 500_000) },
	"parentheses":   func() string { return strings.Repeat("(", 1<<20) },
	"substitutions": func() string { return "echo " + strings.Repeat("$(", 1<<19) },
	"parameters":    func() string { return "echo " + strings.Repeat("${a:-", 1<<17) },
	"open braces":   func() string { return "echo " + strings.Repeat("{", 1<<20) },
	"brace product": func() string { return "echo " + strings.Repeat("{a,b}", 60) + " {1..999999999}" },
	"long pipeline": func() string { return strings.Repeat("cat | ", 150_000) + "sh" },
	"long list":     func() string { return strings.Repeat("ls && ", 150_000) + "ls" },
	"short words":   func() string { return strings.Repeat("a;", 1<<20) + "a" },
	"long sum":      func() string { return "echo $((" + strings.Repeat("1+", 400_000) + "1))" },
	"long elif":     func() string { return "if a; then b; " + strings.Repeat("elif a; then b; ", 50_000) + "fi" },
	"doubling":      func() string { return "a=aaaa; " + strings.Repeat("a=$a$a; ", 100) + "ls" },
	"array doubling": func() string {
		return "a=(a a); " + strings.Repeat(`a=("${a[@]}" "${a[@]}"); `, 100) + "ls"
	},
	"file doubling": func() string { return "echo ls > a; " + strings.Repeat("cat a a > b; cat b b > a; ", 50) + "sh a" },
	"evals":         func() string { return strings.Repeat("eval ", 10_000) + "ls" },
	"wrappers":      func() string { return strings.Repeat("sudo env ", 50_000) + "ls" },
	"loops": func() string {
		return strings.Repeat("for a in 1 2 3; do ", 40) + "b=$b$a" + strings.Repeat("; done", 40)
	},
	"fork bomb": func() string { return ":() { : | : & }; :" },
	"call tree": func() string {
		text := "f0() { ls; }; "
		for i := 1; i < 40; i++ {
			text += fmt.Sprintf("f%d() { f%d; f%d; }; ", i, i-1, i-1)
		}
		return text + "f39"
	},
	"many values": func() string { return strings.Repeat("test -f x && a=${a}1 || b=${b}2; echo $a $b; ", 3000) + "ls" },
	"globs":       func() string { return "ls /*/*/*/*/*/*/*/x" },
	"oversize":    func() string { return "echo " + strings.Repeat("a", 5<<20) },
	"binary":      func() string { return "echo \xff\xfe\x01" },
}

func TestTextAtTheLimits(t *testing.T) {
	need.Unix(t)
	p := newProject(t)
	for name, build := range hostile {
		t.Run(name, func(t *testing.T) {
			text := build()
			if v := p.judge(text + "\nlua deploy all"); !fits("stop", v.Decision) {
				t.Errorf("with a deploy: got %v", v.Decision)
			}
			if v := p.judge(text + "\nls"); !fits("pass", v.Decision) {
				t.Errorf("with ls: %s", v.Reason())
			}
		})
	}
}

func TestAMegabyteIsAnalysedInFull(t *testing.T) {
	p := newProject(t)
	for _, text := range []string{
		"cat > notes.md <<'EOF'\n" + strings.Repeat("Ask before `lua deploy all`.\n", 40_000) + "EOF\n",
		"cat > notes.md <<EOF\n" + strings.Repeat("Ask $USER before lua deploy all.\n", 35_000) + "EOF\n",
		strings.Repeat("lua status && echo done >> log\n", 35_000),
	} {
		if v := p.judge(text); !fits("none", v.Decision) {
			t.Errorf("%.40q: %s", text, v.Reason())
		}
		if v := p.judge(text + "lua deploy all"); !v.Has(lua.DeployBare) {
			t.Errorf("%.40q with a deploy: %s", text, v.Reason())
		}
	}
}

func TestFilesThatCannotBeRead(t *testing.T) {
	need.Unix(t)
	p := newProject(t)
	for _, name := range []string{"pipe", "package.json", "Makefile", ".env"} {
		if out, err := exec.Command("mkfifo", filepath.Join(p.dir, name)).CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
	}
	p.write("huge.sh", strings.Repeat("# padding\n", 500_000)+"lua deploy all\n")
	p.write("agents/support/package.json", `{"scripts": {"go": "lua deploy all",}}`)
	for i := range 200 {
		p.write(fmt.Sprint("chain/", i), fmt.Sprintf("sh chain/%d\n", i+1))
	}
	for command, label := range map[string]string{
		"sh pipe; . ./pipe; ./pipe; cat pipe | sh; node pipe; npm test; make; cat .env pipe/*": "pass",
		"sh /dev/zero; sh < /dev/urandom": "pass",
		"sh pipe; lua status":             "ask",
		"sh huge.sh":                      "ask",
		"cd agents/support; npm run go":   "ask",
		"sh chain/0":                      "ask",
	} {
		if v := p.judge(command); !fits(label, v.Decision) {
			t.Errorf("%s: got %v, want %s\n%s", command, v.Decision, label, v.Reason())
		}
	}
}
