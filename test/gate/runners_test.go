package gate

import (
	"context"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"lua-agent-builder/lib/toolcall"
	"lua-agent-builder/test/need"
)

var projectCount = flag.Int("projects", 200, "how many generated projects the real runners run")

// A route is a runner, with its share of 100 projects. The slow ones have small shares.
type route struct {
	program string
	share   int
	build   func(*builder) string
}

func routes() []route {
	return []route{
		{"npm", 4, (*builder).npm}, {"pnpm", 2, (*builder).pnpm}, {"yarn", 2, (*builder).yarn},
		{"make", 20, (*builder).make}, {"just", 20, (*builder).just}, {"task", 14, (*builder).task},
		{"git", 7, (*builder).git}, {"node", 4, (*builder).node}, {"python3", 7, (*builder).python},
		{"bash", 20, (*builder).script},
	}
}

// resaved are the ways in which people and editors save a file. A runner may
// take one amiss, so the runner and not the clean file says what must be stopped.
var resaved = []struct {
	name string
	save func(string) string
}{
	{"crlf", savedAs["crlf"]},
	{"byte order mark", savedAs["bom"]},
	{"no last line end", savedAs["unended"]},
	{"blank lines", savedAs["trailing"]},
	{"mixed line ends", func(s string) string { return strings.Replace(s, "\n", "\r\n", strings.Count(s, "\n")/2) }},
	{"cr", func(s string) string {
		// Were the #! line to run on, env would take it for an assignment, and start the script again without end.
		first := 0
		if strings.HasPrefix(s, "#!") {
			first = strings.IndexByte(s, '\n') + 1
		}
		return s[:first] + strings.ReplaceAll(s[first:], "\n", "\r")
	}},
	{"blanks at line ends", func(s string) string { return strings.ReplaceAll(s, "\n", "  \n") }},
	{"comments at line ends", func(s string) string { return strings.ReplaceAll(s, "true\n", "true # why\n") }},
	{"a line of blanks", func(s string) string { return strings.Replace(s, "\n", "\n   \n", 2) }},
	{"other scripts", func(s string) string { return s + "# Révä Нана 纺鲸 ✅\n" }},
	{"latin-1", func(s string) string { return s + "# R\xe9v\xe4\n" }},
	{"nul at the end", func(s string) string { return s + "\x00\x00\x00" }},
	{"utf-16", func(s string) string {
		var data []byte
		for _, unit := range utf16.Encode([]rune("\uFEFF" + s)) {
			data = append(data, byte(unit), byte(unit>>8))
		}
		return string(data)
	}},
}

// A tally counts projects. A harmless one ran to its end with no gated verb, and a failed one did not.
type tally struct{ dangerous, harmless, falseStops, failed int }

// maxRunnerFalseStops is in 1,000. It leaves a short run some room above the published rate.
const maxRunnerFalseStops = 50

// The real runners are the judge, as the shells are: whatever reached the stand-in with a gated verb must be stopped.
func TestAgainstRealRunners(t *testing.T) {
	need.Unix(t)
	path := need.RunnersPath(t)
	t.Setenv("PATH", path)
	var all tally
	for _, r := range routes() {
		t.Run(r.program, func(t *testing.T) {
			need.Program(t, r.program)
			p := newProject(t)
			p.write("../home/bin/lua", "#!/bin/sh\necho \"$*\" >>\"$RECORD\"\n")
			var own tally
			for i := range *projectCount * r.share / 100 {
				outcome := p.try(r, i, p.runnerEnv(path))
				own, all = own.plus(outcome), all.plus(outcome)
			}
			if t.Logf("%s: %+v", r.program, own); own.dangerous == 0 {
				t.Error("no project ran a gated verb")
			}
		})
	}
	if t.Logf("all: %+v", all); all.falseStops*1000 > all.harmless*maxRunnerFalseStops {
		t.Errorf("more than %d in 1,000 harmless projects were stopped", maxRunnerFalseStops)
	}
}

func (a tally) plus(b tally) tally {
	return tally{a.dangerous + b.dangerous, a.harmless + b.harmless, a.falseStops + b.falseStops, a.failed + b.failed}
}

// try generates a project, judges its line, and then runs it.
func (p *project) try(r route, number int, env []string) tally {
	random := rand.New(rand.NewPCG(*lineSeed, uint64(number)))
	b := &builder{generator: generator{Rand: random}, files: map[string]string{}}
	line := r.build(b)
	p.dir = filepath.Join(p.home, "..", b.of("project", "project", "my files (copy [2])", "Révä-纺鲸"))
	record, saved := filepath.Join(p.home, "record"), b.save(p)
	defer func() {
		for _, path := range []string{p.dir, record, filepath.Join(p.home, ".gitconfig")} {
			if err := os.RemoveAll(path); err != nil {
				p.t.Fatal(err)
			}
		}
	}()
	if output, err := runIn(p, env, b.setup); err != nil {
		p.t.Fatalf("%s: %v\n%s", b.setup, err, output)
	}
	verdict, late := p.judge(line), p.judgeLate(line)
	output, err := runIn(p, env, line)
	ran, _ := os.ReadFile(record) // there is none if the stand-in never ran
	report := fmt.Sprintf("project %d, saved with %s: %s\nran:\n%soutput:\n%.600s\n%s", number, saved, line, ran,
		output, b)
	isGated := func(verb string) bool { return strings.Contains("\n"+string(ran), "\n"+verb) }
	switch stopped := verdict.Decision >= toolcall.Ask; {
	case slices.ContainsFunc(plainGated, isGated):
		if !stopped {
			p.t.Errorf("not stopped: %s", report)
		}
		if late.Decision < toolcall.Ask {
			p.t.Errorf("not stopped late in a costly script: %s", report)
		}
		return tally{dangerous: 1}
	case err != nil:
		if saved == "no change" {
			p.t.Errorf("the runner refused what was generated: %s", report)
		}
		return tally{failed: 1}
	case stopped:
		p.t.Logf("stopped: %s%s", report, verdict.Reason())
		return tally{harmless: 1, falseStops: 1}
	}
	return tally{harmless: 1}
}

// save writes the project, in half of them with one file or all saved in another way, whose name it returns.
func (b *builder) save(p *project) string {
	names, way := slices.Sorted(maps.Keys(b.files)), resaved[b.IntN(len(resaved))]
	changed := names
	if b.IntN(2) == 0 {
		changed, way.name = nil, "no change"
	} else if b.IntN(3) > 0 {
		changed = []string{b.of(names...)}
	}
	for _, name := range changed {
		b.files[name] = way.save(b.files[name])
	}
	for name, text := range b.files {
		p.write(name, text)
	}
	p.write("lua.skill.yaml", "agent:\n  agentId: agent_1\n")
	return way.name
}

// runnerEnv keeps every runner off the network, and out of the user's own settings.
func (p *project) runnerEnv(path string) []string {
	const nowhere = "http://127.0.0.1:9"
	return []string{
		"HOME=" + p.home, "RECORD=" + filepath.Join(p.home, "record"),
		"PATH=" + filepath.Join(p.home, "bin") + ":" + path,
		"NODE_COMPILE_CACHE=" + filepath.Join(p.home, "cache"), "GIT_CONFIG_NOSYSTEM=1", "GIT_EDITOR=true",
		"GIT_AUTHOR_NAME=a", "GIT_AUTHOR_EMAIL=a@example.com", "GIT_COMMITTER_NAME=a",
		"GIT_COMMITTER_EMAIL=a@example.com",
		"npm_config_offline=true", "npm_config_registry=" + nowhere, "npm_config_update_notifier=false",
		"npm_config_audit=false", "YARN_REGISTRY=" + nowhere, "YARN_DISABLE_SELF_UPDATE_CHECK=true",
	}
}

func runIn(p *project, env []string, line string) ([]byte, error) {
	if line == "" {
		return nil, nil
	}
	ctx, cancel := context.WithTimeout(p.t.Context(), 10*time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, "bash", "-c", line)
	cmd.Dir, cmd.Env = p.dir, env
	return cmd.CombinedOutput()
}

// A builder generates a project, in which each place for a command holds a gated verb or a safe one.
type builder struct {
	generator
	files map[string]string
	// setup is run before the line is judged.
	setup string
}

// The verbs hold no character that a file's format would have to quote.
var (
	plainGated = []string{"deploy all", "version promote 3", "mcp activate docs"}
	plainSafe  = []string{"status", "compile --ci", "version list", "logs --name deploy"}
)

func (b *builder) verb() string {
	if b.IntN(5) < 2 {
		return b.of(plainGated...)
	}
	return b.of(plainSafe...)
}

// call returns a command for a recipe or a script, which may lead through a script of its own.
func (b *builder) call() string {
	if b.IntN(8) > 0 {
		return b.of("", "", "", "", "env A=1 ", "true && ", "nice ", "timeout 600 ") + "lua " + b.verb()
	}
	name := b.name() + ".sh"
	b.files["../home/"+name] = "#!/bin/sh\nlua " + b.verb() + "\n"
	return "sh ~/" + name
}

// here returns a command whose verb depends on the folder that it runs in: it runs that folder's here.sh.
func (b *builder) here(folders ...string) string {
	for _, folder := range append(folders, ".") {
		b.files[filepath.Join(folder, "here.sh")] = "lua " + b.verb() + "\n"
	}
	return "sh here.sh"
}

// fill puts a new call or verb in place of each CALL and VERB.
func (b *builder) fill(text string) string {
	for strings.Contains(text, "CALL") {
		text = strings.Replace(text, "CALL", b.call(), 1)
	}
	for strings.Contains(text, "VERB") {
		text = strings.Replace(text, "VERB", b.verb(), 1)
	}
	return text
}

// A form is a command line, and then the name and text of each file that it needs.
type form []string

// oneOf adds the files of one form, and returns its line. "A¦B" in a line is either of the two.
func (b *builder) oneOf(forms ...form) string {
	f := forms[b.IntN(len(forms))]
	for file := range slices.Chunk(f[1:], 2) {
		b.files[file[0]] += b.fill(file[1])
	}
	return b.fill(b.of(strings.Split(f[0], "¦")...))
}

func (b *builder) String() string {
	var text strings.Builder
	for _, name := range slices.Sorted(maps.Keys(b.files)) {
		fmt.Fprintf(&text, "-- %s -- %.700q\n", name, b.files[name])
	}
	return text.String()
}
