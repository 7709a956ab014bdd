package shell_test

import (
	"flag"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
)

var damages = flag.Int("damages", 40, "in how many ways each file is damaged")

// readers says, by a file's name, which commands lead to it.
var readers = map[string]string{
	"justfile":     "just; just live a; just rel::go; just $X",
	"Taskfile.yml": "task; task live with matrix lost; task $X",
	"Makefile":     "make; make dry live; make typo",
	"project.json": "nx run-many -t build live many all; nx run bot:live:quiet",
	"package.json": "npm install; npm run build -ws; nx run-many -t go after; turbo run release",
	"compose.yaml": "docker compose up; docker compose run entry a",
	"Dockerfile":   "docker build .",
	"args.sh":      "./args.sh -vn a; ./args.sh -e",
}

// Each file of the topics is damaged in many ways, none of which may crash the analysis or hide the next command.
func TestADamagedFileHidesNothingAfterIt(t *testing.T) {
	pieces := strings.Fields(`{{ }} { } ( ) [ ] " ' : := :: \ $ ${ $( # * &a *a <<: - , | if else end range . ` + "`")
	random := rand.New(rand.NewPCG(1, 1))
	paths, _ := filepath.Glob("testdata/*.txtar")
	tried := map[string]bool{}
	for _, path := range paths {
		archive, err := txtar.ParseFile(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, file := range archive.Files {
			name := filepath.Base(file.Name)
			if readers[name] == "" || strings.HasPrefix(file.Name, "bomb/") { // that one is only slow
				continue
			}
			tried[name] = true
			o := options(project(t, nil))
			for range *damages {
				text := string(file.Data)
				for range 1 + random.IntN(3) {
					from := random.IntN(len(text))
					to := min(len(text), from+random.IntN(4)*random.IntN(4))
					text = text[:from] + pieces[random.IntN(len(pieces))] + text[to:]
				}
				if err := os.WriteFile(filepath.Join(o.Dir, name), []byte(text), 0o755); err != nil {
					t.Fatal(err)
				}
				if !strings.Contains(runs(readers[name]+"; ship next", o), "next") {
					t.Errorf("%s hides the next command:\n%s", name, text)
				}
			}
		}
	}
	if len(tried) != len(readers) {
		t.Errorf("only these were tried: %v", tried)
	}
}
