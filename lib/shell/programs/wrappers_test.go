package programs

import (
	"strings"
	"testing"

	"lua-agent-builder/lib/shell"
	"lua-agent-builder/lib/shell/reach"
)

// examples holds, for the first name of each row, arguments with which the wrapper
// runs "ship it", and a near miss with which it does not. They are model-labelled.
var examples = map[string]struct{ hit, miss string }{
	"sudo":            {"-u root ship it", "-u ship it"},
	"su":              {"root -c 'ship it'", "ship it"},
	"sg":              {"staff 'ship it'", "ship it"},
	"nohup":           {"ship it", "echo ship it"},
	"time":            {"-f %e ship it", "-o ship it"},
	"timeout":         {"-s KILL 5 ship it", "5 echo ship it"},
	"nice":            {"-n 5 ship it", "-n ship it"},
	"ionice":          {"-c 3 ship it", "-c ship it"},
	"stdbuf":          {"-o L ship it", "-o ship it"},
	"taskset":         {"1 ship it", "ship it"},
	"caffeinate":      {"-t 60 ship it", "-w ship it"},
	"arch":            {"-arch arm64 ship it", "-arch ship it"},
	"strace":          {"-o log ship it", "-o ship it"},
	"unshare":         {"ship it", "--unit ship it"},
	"sshpass":         {"-p word ship it", "-f ship it"},
	"xvfb-run":        {"-n 9 ship it", "-f ship it"},
	"wsl":             {"-d Debian ship it", "-d ship it"},
	"flock":           {"-w 5 lock -c 'ship it'", "ship it"},
	"script":          {"-q log -c 'ship it'", "ship it"},
	"watch":           {"-n 5 'ship it'", "-n 5 'echo ship it'"},
	"watchexec":       {"-e ts ship it", "-w ship it"},
	"entr":            {"-r ship it", "echo ship it"},
	"xterm":           {"-e ship it", "-T ship it"},
	"screen":          {"-S name ship it", "-S ship it"},
	"nodemon":         {"--exec 'ship it'", "ship it"},
	"nix-shell":       {"--run 'ship it'", "-p ship it"},
	"chokidar":        {"src -c 'ship it'", "ship it"},
	"hyperfine":       {"-w 1 true 'ship it'", "-n 'ship it' true"},
	"cross-env":       {"A=1 ship it", "A=ship it"},
	"cross-env-shell": {"A=1 'true && ship it'", "A='ship it' true"},
	"dotenv":          {"-e file -- ship it", "-e ship it"},
	"dotenvx":         {"run -- ship it", "get ship it"},
	"aws-vault":       {"exec profile -- ship it", "exec ship it"},
	"mise":            {"exec node@22 -- ship it", "install ship it"},
	"volta":           {"run --node 22 ship it", "install ship it"},
	"fnm":             {"exec ship it", "install ship it"},
	"nvm":             {"exec 22 ship it", "alias ship it"},
	"uv":              {"run --with x ship it", "add ship it"},
	"conda":           {"run -n base ship it", "run -n ship it"},
}

type shipments struct{ count int }

func (s *shipments) Command(c *shell.Command) bool {
	if shell.Join(c.Args, " ").Is("ship it") && !c.Guessed {
		s.count++
	}
	return false
}

func (*shipments) File(*shell.Command, shell.FileUse) {}
func (*shipments) Gap(shell.Gap)                      {}
func (*shipments) MayMatter(reach.Place) bool         { return true }
func (*shipments) Cares(string) bool                  { return false }

func TestEachWrapperHasAHitAndANearMiss(t *testing.T) {
	dir := t.TempDir()
	ships := func(line string) bool {
		var s shipments
		shell.Analyze(line, shell.Options{Dir: dir, Getenv: func(string) string {
			return ""
		}, Programs: Lookup, Observer: &s})
		return s.count > 0
	}
	if len(examples) != len(wrappers) {
		t.Errorf("%d examples for %d rows", len(examples), len(wrappers))
	}
	for _, row := range wrappers {
		names := strings.Fields(row.names)
		example := examples[names[0]]
		if !strings.Contains(example.hit, "ship") || !strings.Contains(example.miss, "ship") {
			t.Errorf("%s needs a hit and a near miss", names[0])
			continue
		}
		for _, name := range names {
			program := "/usr/bin/" + name + " " // the path keeps a shell from taking it for a builtin
			if !ships(program + example.hit) {
				t.Errorf("%s %s: the command was not found", name, example.hit)
			}
			if ships(program + example.miss) {
				t.Errorf("%s %s: the command is not run", name, example.miss)
			}
		}
	}
}
