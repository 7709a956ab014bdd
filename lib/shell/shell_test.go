package shell_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"lua-agent-builder/lib/shell"
	"lua-agent-builder/lib/shell/document"
	"lua-agent-builder/lib/shell/document/yaml"
	"lua-agent-builder/lib/shell/programs"
	"lua-agent-builder/lib/shell/reach"
	"lua-agent-builder/test/need"
)

// A watcher cares about one made-up program, ship. It notes the arguments of
// each run, with "?" before a guess, and "gap" for text that was not followed.
type watcher struct{ seen []string }

func (w *watcher) Command(c *shell.Command) bool {
	if shell.ProgramName(c.Args[0]) != "ship" {
		return false
	}
	run := shell.Join(c.Args[1:], " ").Text("…")
	if c.Guessed {
		run = "?" + run
	}
	w.seen = append(w.seen, run)
	return true
}

func (*watcher) File(*shell.Command, shell.FileUse) {}
func (w *watcher) Gap(shell.Gap)                    { w.seen = append(w.seen, "gap") }
func (w *watcher) MayMatter(p reach.Place) bool     { return w.Cares(p.Words) }
func (*watcher) Cares(text string) bool {
	return slices.Contains(strings.FieldsFunc(text, func(r rune) bool {
		return (r < 'a' || r > 'z') && r != '.'
	}), "ship")
}

func options(dir string) shell.Options {
	return shell.Options{Dir: dir, Getenv: func(string) string {
		return ""
	}, Programs: programs.Lookup, YAML: yaml.Read}
}

// runs returns what a command may run, in sorted order. A guess at a certain run is left out.
func runs(command string, o shell.Options) string {
	w := &watcher{}
	o.Observer = w
	shell.Analyze(command, o)
	slices.Sort(w.seen)
	isCertain := func(run string) bool { return strings.HasPrefix(run, "?") && slices.Contains(w.seen, run[1:]) }
	return strings.Join(slices.DeleteFunc(slices.Compact(slices.Clone(w.seen)), isCertain), ", ")
}

func project(t *testing.T, files map[string]string) string {
	t.Helper()
	need.Unix(t)
	dir, err := filepath.EvalSymlinks(t.TempDir())
	for name, text := range files {
		path := filepath.Join(dir, name)
		err = errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o755))
	}
	if err != nil {
		t.Fatal(err)
	}
	return dir
}

func check(t *testing.T, o shell.Options, command, want string) {
	t.Helper()
	if diff := cmp.Diff(want, runs(command, o)); diff != "" {
		t.Errorf("%.200s (-want +got):\n%s", command, diff)
	}
}

// TestTopics runs each archive in testdata. Its files make the project, and each line before
// them is "COMMAND => RUNS". ⏎ is a line's end, ␍ a CR, ␀ a NUL and ␂ a byte order mark.
func TestTopics(t *testing.T) {
	marks := strings.NewReplacer("⏎", "\n", "␍", "\r", "␀", "\x00", "␂", "\uFEFF")
	paths, _ := filepath.Glob("testdata/*.txtar")
	if len(paths) == 0 {
		t.Fatal("there is no topic")
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			archive, err := txtar.ParseFile(path)
			if err != nil {
				t.Fatal(err)
			}
			files := map[string]string{}
			for _, file := range archive.Files {
				files[file.Name] = marks.Replace(string(file.Data))
			}
			o := options(project(t, files))
			for line := range strings.Lines(string(archive.Comment)) {
				if command, want, ok := strings.Cut(marks.Replace(line), " =>"); ok {
					check(t, o, command, strings.TrimSpace(want))
				} else if line != "\n" && !strings.HasPrefix(line, "# ") {
					t.Errorf("no => in %s", line)
				}
			}
		})
	}
}

// costly holds scripts that are too much work to follow exactly, each in another way.
func costly() map[string]string {
	tree := "f0() { ls; }\n"
	for i := 1; i < 40; i++ {
		tree += fmt.Sprintf("f%d() { f%d a; f%d b; }\n", i, i-1, i-1)
	}
	return map[string]string{
		"nested loops": "for a in {1..60}; do for b in {1..60}; do for c in {1..60}; do echo $a $b $c; done; done; " +
			"done\n",
		"call tree":   tree + "f39\n",
		"many values": strings.Repeat("test -f x && a=${a}1 || b=${b}2; ls $a $b\n", 150),
		"long":        strings.Repeat("test -f x && a=${a}1 || b=${b}2; ls $a $b\n", 1500),
		"doubling":    "a=aaaa\n" + strings.Repeat("a=$a$a\n", 40),
		"deep syntax": strings.Repeat("( ", 5000) + "true" + strings.Repeat(" )", 5000) + "\n",
	}
}

func TestACostlyFileHidesNothingAfterIt(t *testing.T) {
	for name, text := range costly() {
		t.Run(name, func(t *testing.T) {
			o := options(project(t, map[string]string{
				"costly.sh": text, "Makefile": "all:\n\t./costly.sh\n\tship make\nlive:\n\tship live\n",
				"package.json": `{"scripts": {"prego": "sh costly.sh", "go": "ship npm"}}`,
				"then.sh":      text + "cd . && make live\n", "wraps.sh": text + "\"$@\"\n",
			}))
			check(t, o, "./costly.sh", "")
			check(t, o, "./costly.sh && ship it", "it")
			check(t, o, ". ./costly.sh; make live", "live")
			check(t, o, "make; npm run go", "make, npm")
			for _, command := range []string{"./then.sh", text + "make live", "./wraps.sh make live"} {
				if got := runs(command, o); strings.TrimPrefix(got, "?") != "live" {
					t.Errorf("%.40s: got %q, want live or a guess at it", command, got)
				}
			}
		})
	}
}

func TestACostlyFunctionIsChargedToItsOwnFile(t *testing.T) {
	library := strings.TrimSuffix(costly()["call tree"], "f39\n") + "run() { f39; \"$@\"; }\n"
	for _, padding := range []string{"", strings.Repeat("# padding\n", 1000)} {
		o := options(project(t, map[string]string{"lib.sh": library + padding, "Makefile": "live:\n\tship live\n"}))
		check(t, o, ". ./lib.sh; f39; f39; ship it", "it")
		check(t, o, ". ./lib.sh; run make live", "?live")
	}
}

func TestTheEndOfALongCostlyFileIsTried(t *testing.T) {
	for _, end := range []string{
		"go=(make live)\n\"${go[@]}\"",
		"d=sub\ncd \"$d\"\nsh a.sh", ". ./functions.sh\ngo", "for f in sub/*.sh; do\n. $f\ndone",
		"for goal in all live; do\nmake $goal\ndone",
		"for step in 'make live' 'make none'; do\n$step\ndone",
		"if test -f x; then\ngo='make live'\nelse\ngo='make none'\nfi\n$go",
	} {
		o := options(project(t, map[string]string{
			"long.sh": costly()["long"] + end, "lib.sh": costly()["long"] + "GO='make live'",
			"sub/a.sh": "ship live", "functions.sh": "go() { ship live; }",
			"Makefile": "all:\n\t./lib.sh\nnone:\n\ttrue\nlive:\n\tship live\n",
		}))
		check(t, o, "./long.sh", "?live")
		check(t, o, ". ./lib.sh; $GO", "?live")
		check(t, o, ". ./lib.sh; echo $GO", "")
	}
}

func TestAGuessGoesOnAfterACostlyFile(t *testing.T) {
	for name, text := range costly() {
		t.Run(name, func(t *testing.T) {
			o := options(project(t, map[string]string{
				"steps/costly.sh": text, "last/costly.sh": text + "ship last\n",
				"first/both.sh": "sh steps/costly.sh\nsh steps/costly.sh\nship after\n",
			}))
			check(t, o, `sh "steps/$n.sh"`, "")
			check(t, o, `sh "first/$n.sh"`, "?after")
			if got := runs(`sh "last/$n.sh"`, o); !strings.Contains(got, "?last") {
				t.Errorf("got %q, want a guess at last", got)
			}
		})
	}
}

func TestASkimKeepsEveryValue(t *testing.T) {
	o := options(t.TempDir())
	for script, want := range map[string]string{
		`v=a; while test -f x; do ship $v; v=b; done`:                "?a, ?b",
		`set_v() { v=$1; }; v=a; set_v b; ship $v`:                   "?a, ?b",
		`run() { "$@"; }; run ls; run ship a; run ship b`:            "?a, ?b",
		`never() { ship a; }; case $x in 1) ship b ;; esac`:          "?b",
		`f() { while shift; do v=$1; done; ship "$v"; }; f a b`:      "?, ?b",
		`echo 'ship a' | sh; eval "ship b"; echo ship c; exit; true`: "?a, ?b",
	} {
		check(t, o, costly()["call tree"]+script, want)
	}
}

func TestALoopReachesEachOfManyScripts(t *testing.T) {
	for _, count := range []int{70, 1100} {
		files := map[string]string{"list": ""}
		for i := 1; i <= count; i++ {
			name := fmt.Sprintf("steps/%d.sh", i)
			files[name], files["list"] = "true\n", files["list"]+name+"\n"
		}
		files[fmt.Sprintf("steps/%d.sh", count-1)] = "ship it\n"
		o := options(project(t, files))
		for _, command := range []string{
			`for f in steps/*.sh; do bash "$f"; done`, `for f in steps/*; do . "$f"; done`,
			`for f in steps/*; do $f; done`,
			fmt.Sprintf(`for n in {1..%d}; do sh steps/$n.sh; done`, count),
			`for n in $(seq 2000); do ./steps/$n.sh; done`,
			`while read -r f; do sh "$f"; done < list`, `xargs -n1 sh < list`,
			`for f in $(ls steps); do sh "steps/$f"; done`,
			`find steps -name '*.sh' -exec sh {} \;`, `find steps -name '*.sh' | sort | while read f; do sh $f; done`,
			`ls steps/*.sh | xargs -I{} sh {}`, `run-parts steps`, `cd steps && for f in $(ls); do sh $f; done`,
		} {
			if got := runs(command, o); strings.TrimPrefix(got, "?") != "it" {
				t.Errorf("%s with %d scripts: got %q", command, count, got)
			}
		}
		check(t, o, `for f in steps/*.sh; do bash -n "$f"; wc -l "$f"; done`, "")
	}
}

func TestManyWorkspaces(t *testing.T) {
	files := map[string]string{"package.json": `{"workspaces": ["p/*"]}`}
	for i := range 1100 {
		files[fmt.Sprintf("p/%d/package.json", i)] = fmt.Sprintf(`{"name": "p%d", "scripts": {"test": "true"}}`, i)
	}
	files["p/999/package.json"] = `{"name": "last", "scripts": {"test": "ship test", "postinstall": "ship install"}}`
	o := options(project(t, files))
	check(t, o, "npm test -w p3", "")
	check(t, o, "npm test -w last", "test")
	check(t, o, "npm test --workspaces", "test")
	check(t, o, "npm install", "install")
	check(t, o, `for d in p/9*; do (cd "$d" && npm test); done`, "test")
}

func TestYAMLThatCannotBeReadIsSearched(t *testing.T) {
	o := options(project(t, map[string]string{
		"Taskfile.yml": "tasks:\n  # ship no\n  a:\n    cmds: [\"ship a\"]\n",
		"compose.yaml": "services:\n  b:\n    command: [ship, b]\n",
	}))
	for _, o.YAML = range []document.Reader{nil,
		func(string) (*document.Node, error) { return nil, errors.New("no") }} {
		check(t, o, "task a; docker compose up", "?a, ?b")
	}
}

func TestASpentDeadline(t *testing.T) {
	o := options(project(t, map[string]string{"a.sh": strings.Repeat("ls\n", 100), "Makefile": "live:\n\tship live\n"}))
	o.Deadline = time.Now().Add(-time.Second)
	if got := runs("./a.sh; ls", o); got != "gap" {
		t.Errorf("in a file: got %q, want a gap", got)
	}
	// The extra time may be spent too, on a busy machine.
	if got := runs(strings.Repeat("ls\n", 100)+"make live", o); !strings.Contains(got, "live") && got != "gap" {
		t.Errorf("in the command line: got %q, want a guess or a gap", got)
	}
}
