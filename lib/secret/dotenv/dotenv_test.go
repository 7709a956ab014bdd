package dotenv

import (
	"bytes"
	"encoding/json"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"lua-agent-builder/test/need"
)

type variables = map[string]string

var cases = map[string]variables{
	"":                                     {},
	"A=1\nB=2\nA=3":                        {"A": "3", "B": "2"},
	"\uFEFFA=1\r\n\r\nB=2\rC=3":            {"A": "1", "B": "2", "C": "3"},
	"  export A = 1  # one\nexport=2":      {"A": "1", "export": "2"},
	"A: 1\nB:2":                            {"A": "1"},
	"# A=1\nnot an assignment\n=2\nB=":     {"B": ""},
	"A=\"x # y\"\nB='$A'\nC=`it's`\nD=x#y": {"A": "x # y", "B": "$A", "C": "it's", "D": "x"},
	`A="x\ny"` + "\n" + `B='x\ny'`:         {"A": "x\ny", "B": `x\ny`},
	"A=\"x\nB=1\n\"\nC=2":                  {"A": "x\nB=1\n", "C": "2"},
	"A=\"open\nB=1":                        {"A": `"open`, "B": "1"},
	"a.b-c=x=y\nA=\u00a01\u00a0":           {"a.b-c": "x=y", "A": "1"},
}

func TestParse(t *testing.T) {
	for text, want := range cases {
		if diff := cmp.Diff(want, Parse(text)); diff != "" {
			t.Errorf("%q (-want +got):\n%s", text, diff)
		}
	}
}

// The judge is the dotenv that lua-cli loads.
func TestParseAgreesWithLuaCLI(t *testing.T) {
	need.Unix(t)
	entry, err := filepath.EvalSymlinks(need.Tool(t, "lua"))
	if err != nil {
		t.Fatal(err)
	}
	var texts []string
	for text := range cases {
		texts = append(texts, text)
	}
	random := rand.New(rand.NewPCG(1, 2))
	fragments := []string{"A=", "B=", "\nA=", "\nB: ", "export ", "A", "x", "=", ":", " ", "\t", "\n", "\r\n", "#", `"`, "'", "`", `\`, `\n`, "$", "\uFEFF"}
	for range 20_000 {
		var text strings.Builder
		for range random.IntN(12) {
			text.WriteString(fragments[random.IntN(len(fragments))])
		}
		texts = append(texts, text.String())
	}

	node := exec.Command("node", "-e", `const {parse} = require("module").createRequire(process.argv[1])("dotenv");
		console.log(JSON.stringify(JSON.parse(require("fs").readFileSync(0, "utf8")).map(text => parse(text))))`, entry)
	input, _ := json.Marshal(texts)
	node.Stdin = bytes.NewReader(input)
	output, err := node.Output()
	var want []variables
	if err != nil || json.Unmarshal(output, &want) != nil || len(want) != len(texts) {
		t.Fatalf("node: %v\n%.500s", err, output)
	}
	for i, text := range texts {
		if got := Parse(text); !cmp.Equal(got, want[i]) {
			t.Errorf("%q: got %q, want %q", text, got, want[i])
		}
	}
}

func TestPath(t *testing.T) {
	home, dir := t.TempDir(), t.TempDir()
	for configured, want := range map[string]string{
		"":                        filepath.Join(dir, ".env"),
		"conf/ci.env":             filepath.Join(dir, "conf", "ci.env"),
		"~/lua.env":               filepath.Join(home, "lua.env"),
		filepath.Join(home, "ab"): filepath.Join(home, "ab"),
	} {
		env := variables{"HOME": home, "DOTENV_CONFIG_PATH": configured}
		if got := Path(dir, need.Env(env)); got != want {
			t.Errorf("%q: got %s, want %s", configured, got, want)
		}
	}
}
