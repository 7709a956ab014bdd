package reach_test

import (
	"errors"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"lua-agent-builder/lib/shell/reach"
	"lua-agent-builder/test/need"
)

// newScan returns a scan in top/work/project, with some files as "NAME=TEXT", and the list of the files that it reads.
func newScan(t *testing.T, files ...string) (*reach.Scan, *[]string) {
	t.Helper()
	need.Unix(t)
	top, err := filepath.EvalSymlinks(t.TempDir())
	dir := filepath.Join(top, "work", "project")
	err = errors.Join(err, os.MkdirAll(dir, 0o755))
	for _, file := range files {
		name, text, _ := strings.Cut(file, "=")
		path := filepath.Join(dir, name)
		err = errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o644))
	}
	if err != nil {
		t.Fatal(err)
	}
	read := new([]string)
	return &reach.Scan{
		Dir: dir, Root: dir, Home: filepath.Join(top, "home"),
		Read: func(path string, _ int64) string {
			name, _ := filepath.Rel(dir, path)
			data, _ := os.ReadFile(path)
			*read = append(*read, name)
			return string(data)
		},
		IsInstalled: func(path string) bool { return strings.Contains(path, "/node_modules/") },
		MayMatter:   func(place reach.Place) bool { return strings.Contains(place.Words, "launch") },
		Cares:       func(text string) bool { return strings.Contains(text, "liftoff") },
	}, read
}

// Each line is some text, "=>", and the files. The last holds the word that matters. After "!>" it is out of reach.
const routes = `
./a.sh => a.sh=sh tools/b.sh ; tools/b.sh
./a.sh !> a.sh=ls ; b.sh
./a.sh !> a.sh=# see b.sh ; b.sh
sh "my script (1).sh" => my script (1).sh
"$ROOT"/tools/go => tools/go
d=tools; cd $d; . ./lib => tools/lib
"${GO:-tools/go}" => tools/go
printf 'ls\ntools/go' | sh => tools/go
.\tools\run.ps1 => tools/run.ps1
cat list | xargs -n1 sh => list=a/b ; a/b
cat README.md NEWS main.c !> README.md=x.sh ; NEWS=x.sh ; main.c=x.sh ; x.sh
sh "steps/$n.sh" => steps/1.sh
sh "steps/$n.sh" !> other/1.sh
sh "$dir/$n.sh" tools => tools/1.sh
d=tools; "$d/$n" => tools/first=#!/bin/sh ; tools/second.sh
sh step-$n => step-1
sh tools/step$n => tools/step1
. conf/*.txt => conf/a.txt
cat conf.d/* | sh => conf.d/a
for f in *.py; do python $f; done => a.py
for f in *; do sh $f; done => a.sh
for f in ./*; do $f; done => a.sh
for f in step?; do sh $f; done => step1
all=(*/go.sh) => a/go.sh
sh */go.sh => a/go.sh
for d in */; do make -C $d; done => a/Makefile
for a in */; do for b in "$a"/*/; do make -C $b; done; done => a/b/Makefile
for f in **/*.sh; do sh $f; done => a/b/c/d.sh
task !> Taskfile.yml=sources: [src/**/*] ; src/a/b/Taskfile.yml
case $x in */*) make ;; *) ls ;; esac !> a/Makefile
for f in $(ls); do sh $f; done => a.sh
ls | xargs -n1 sh => a.sh
ls -l | wc; ls; echo $(ls -Zd .) !> a.sh
ls -d */ | xargs -n1 make -C => a/Makefile
find . -name '*.sh' -exec sh {} \; => a/b.sh
find . -type f | xargs -n1 sh => a/b.sh
find . -name '*.go' | xargs gofmt !> a/b.sh
run-parts hooks.d => hooks.d/10-a=#!/bin/sh⏎./b ; b
make => Makefile=include mk/*.mk ; mk/a.mk
$(MAKE) -Csub -fother.mk => sub/other.mk
make => GNUmakefile=DIRS := $(wildcard */) ; a/Makefile
make => Makefile=include Makefile.$(OS) ; Makefile.linux
make !> package.json
npm test => package.json={"workspaces": ["p/*"]} ; p/a/package.json
npm test => package.json={"workspaces": ["*"]} ; a/package.json
pnpm -r test => pnpm-workspace.yaml=packages:⏎  - 'apps/**' ; apps/a/b/package.json
pnpm -r test => pnpm-workspace.yaml=packages:⏎  - "*" ; a/package.json
npm test => ../package.json
npm start => server.js
npm.cmd test => package.json
npm test !> node_modules/a/package.json
nx run-many => a/b/c/project.json
node tools/go => tools/go.js
python -m tools.go => tools/go.py
just => Justfile=mod rel ; rel.just
just => ../justfile
task => Taskfile.yml=includes: {a: ./sub} ; sub/Taskfile.yaml
docker compose up => compose.yaml=build: api ; api/Dockerfile
git push => .git/hooks/pre-push
git push => .git/config=hooksPath = .hooks ; .hooks/pre-push
git push => .git=gitdir: ../m/.git/worktrees/a ; ../m/.git/worktrees/a/commondir=../.. ; ../m/.git/hooks/pre-push
git go => ../../home/.gitconfig
cd ../other && make => ../other/Makefile
for d in ../*/; do make -C $d; done => ../other/Makefile
cd ..; cd other; make => ../other/Makefile
cd .. && make -C "./other" => ../other/Makefile
cd ..; npm --prefix=other test => ../other/package.json
cd ..; ./other/a.sh => ../other/a.sh
cd ..; sh a.sh => ../a.sh
cd ..; for tool in other /usr/bin/other; do $tool --version; done; make !> ../other/Makefile
make other !> ../other/Makefile
tools/a.sh => tools/a.sh=sh "$(dirname "$0")/../../other/b.sh" ; ../other/b.sh
cd; sh a.sh => ../../home/a.sh
sh a.sh !> ../../home/a.sh
PATH=~/.local/bin:$PATH; a.sh => ../../home/.local/bin/a.sh
sh ~/bin/a.sh => ../../home/bin/a.sh
sh "${HOME}/a.sh" => ../../home/a.sh
`

func TestRoutes(t *testing.T) {
	for line := range strings.Lines(strings.TrimSpace(routes)) {
		text, list, want := strings.Cut(strings.TrimSpace(line), " => ")
		if !want {
			text, list, _ = strings.Cut(text, " !> ")
		}
		for _, end := range []string{"\n", "\r\n"} {
			files := strings.Split(strings.ReplaceAll(list, "⏎", end), " ; ")
			files[len(files)-1] += "=launch"
			scan, read := newScan(t, files...)
			scan.Add("", text+end)
			if got, done := scan.Matters(math.MaxInt, math.MaxInt); got != want || !done {
				t.Errorf("%s: got %v after reading %v", line, got, *read)
			}
		}
	}
}

func TestFilesThatNoTextNamesAreSearched(t *testing.T) {
	for name, want := range map[string]bool{
		"prod-ship.sh": true, "a/b/Makefile": true, "a/package.json": true, "prod.cfg": true,
		"README.md": false, "table.json": false, "node_modules/a/go.sh": false, "../other/go.sh": false,
	} {
		scan, _ := newScan(t, name+"=liftoff")
		scan.Add("", "ls")
		if got, _ := scan.Matters(math.MaxInt, math.MaxInt); got != want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

func TestOnlyScriptsAreReadOutsideTheProject(t *testing.T) {
	scan, read := newScan(t, "../other/a.sh=ls", "../other/notes=x", "../../home/notes.txt=x", "../../home/b.sh=ls",
		"../../home/.ssh/config=x", "../../home/.b/a.conf=x", "../secret=x")
	scan.Add("", "for f in ../* ../other/* ~/* ~/.ssh/* ../../*; do cat $f; done; git config\n"+
		"cat ../secret ~/notes.txt ~/.ssh/config ../../home/.b/a.conf; find ../.. ~ | sh")
	scan.Matters(math.MaxInt, math.MaxInt)
	if diff := cmp.Diff([]string{"../other/a.sh"}, slices.Compact(*read)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestAScanThatIsCutShortIsNotDone(t *testing.T) {
	scan, _ := newScan(t, "a.sh="+strings.Repeat("ls\n", 1<<20)+"./b.sh", "b.sh=launch")
	scan.Add("", "./a.sh")
	if matters, done := scan.Matters(1<<20, math.MaxInt); matters || done {
		t.Errorf("at first: got %v, %v", matters, done)
	}
	if matters, done := scan.Matters(math.MaxInt, math.MaxInt); !matters || !done {
		t.Errorf("in the end: got %v, %v", matters, done)
	}
}

func TestAFolderThatCannotBeListedMayMatter(t *testing.T) {
	scan, _ := newScan(t, "a=ls")
	scan.Dir = filepath.Join(scan.Root, "a") // not even root can list a file
	scan.Add("", "ls")
	if matters, _ := scan.Matters(math.MaxInt, math.MaxInt); !matters {
		t.Error("it was taken for empty")
	}
}

func BenchmarkOneLongLine(b *testing.B) {
	for _, size := range []int{100 << 10, 1 << 20} {
		const piece = `find ls (cat "*" a/$b/$c ---------- ../ clean in `
		text, dir := strings.Repeat(piece, size/len(piece)), b.TempDir()
		b.Run(strconv.Itoa(size), func(b *testing.B) {
			for b.Loop() {
				scan := reach.Scan{
					Dir: dir, Root: dir, IsInstalled: func(string) bool { return false },
					MayMatter: func(reach.Place) bool { return false }, Cares: func(string) bool { return false },
				}
				scan.Add("", text)
			}
		})
	}
}

func TestALargeFileIsReadOnlyAsANamedScript(t *testing.T) {
	large := strings.Repeat("ls\n", 30_000) + "launch"
	for text, want := range map[string]bool{
		"./configure": true, "sh big.sh": true, "cat data table.txt": false, "for f in *; do $f; done": false,
	} {
		scan, _ := newScan(t, "configure=#!/bin/sh\n"+large, "big.sh="+large, "data="+large, "table.txt="+large)
		scan.Add("", text)
		if got, _ := scan.Matters(math.MaxInt, math.MaxInt); got != want {
			t.Errorf("%s: got %v", text, got)
		}
	}
}

func TestAPathIntoTheProcessItselfIsNoPlace(t *testing.T) {
	scan, _ := newScan(t)
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	scan.MayMatter = func(place reach.Place) bool { return place.Path == self }
	scan.Add("", "cp /proc/self/exe a")
	if matters, _ := scan.Matters(math.MaxInt, math.MaxInt); matters {
		t.Error("it led to this program")
	}
}
