package luacli

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"lua-agent-builder/lib/shell"
)

// words splits a line at spaces. $X splits, "$X" does not, and ” is empty.
func words(line string) []shell.Word {
	var args []shell.Word
	for field := range strings.FieldsSeq(line) {
		switch before, after, unknown := strings.Cut(field, `"$X"`); {
		case unknown:
			args = append(args, shell.Concat(shell.Lit(before), shell.Unknown(`"$X"`), shell.Lit(after)))
		case field[0] == '$':
			args = append(args, shell.UnknownWords(field))
		default:
			args = append(args, shell.Lit(strings.Trim(field, "'")))
		}
	}
	return args
}

func outcome(c Call) string {
	switch c.Status {
	case Inert:
		return "inert"
	case UnknownVerb:
		return "unknown " + c.Word.String()
	case Undecided:
		return "undecided " + c.Word.String()
	}
	return fmt.Sprintf("%s: %s", c.Row.Class, c.Row.Verb)
}

func checkOutcomes(t *testing.T, want map[string]string) {
	t.Helper()
	checkEach(t, func(line string) string { return outcome(Parse(words(line))) }, want)
}

func TestGrammar(t *testing.T) {
	checkOutcomes(t, map[string]string{
		"deploy":              "gated: deploy",
		"deploy EVERYTHING":   "gated: deploy all",
		"deploy spaceship":    "gated: deploy",
		"Deploy all":          "unknown Deploy",
		"skills LIVE publish": "gated: skills production deploy",
		"describe":            "read: status",

		"marketplace template ls": "read: marketplace template installed",
		"marketplace skills ls":   "ask: marketplace skill list",
		"workflows run x":         "local: workflows run",
		"jobs run":                "ask: jobs trigger",
		"persona sb view":         "read: persona sandbox view",
		"persona sb VIEW":         "menu: persona sandbox",

		"--ci deploy all":                                     "gated: deploy all",
		"skills --skill-name x deploy":                        "gated: skills deploy",
		"skills --skill-name deploy versions":                 "read: skills versions",
		"skills --skill-name=x deploy":                        "gated: skills deploy",
		"skills --skill-name --ci greet deploy":               "gated: skills deploy",
		"skills --skill-name -- deploy":                       "gated: skills deploy",
		"jobs -inightly deploy":                               "gated: jobs deploy",
		"env -dk KEY live":                                    "ask: env production",
		"env -ddd live":                                       "ask: env production",
		"env live --list":                                     "read: env production",
		"-- version promote 2":                                "gated: version promote",
		"version -- promote 2":                                "gated: version promote",
		"marketplace templates --changelog --help submit":     "gated: marketplace template publish",
		"mcp activate --server-name docs -- --help":           "gated: mcp activate",
		"chat -e production -m -h clear --force":              "ask: chat clear",
		"chat clear --user -t --help":                         "ask: chat clear",
		"workflows -v -1 activate x":                          "gated: workflows activate",
		"workflows policy autonomy set --enabled on":          "ask: workflows policy autonomy set",
		"init --agent-id a --model m":                         "ask: init",
		"init --agent-name a --org-id o --model m":            "stage: init",
		"devices KEY --device-name printer --out .env.device": "device-credential: devices credential",

		"":                       "inert",
		"--version":              "inert",
		"version":                "inert",
		"help deploy":            "inert",
		"version help promote":   "inert",
		"deploy --help":          "inert",
		"--help deploy":          "inert",
		"env live -dh":           "inert",
		"version promote 3 -V":   "inert",
		"launch --help":          "inert",
		"launch --everywhere":    "unknown launch",
		"skills launch":          "unknown launch",
		"test anything --name x": "local: test",

		"push":                          "ask: push",
		"push ''":                       "ask: push",
		"push hook --force":             "stage: push webhook",
		"push hook":                     "menu: push webhook",
		"sync --push --check":           "stage: sync",
		"sync --push":                   "ask: sync",
		"version create -m x":           "stage: version create",
		"version create -m --auto-push": "stage: version create",
		"version create --auto-push":    "ask: version create",

		"chat -m hi":                          "sandbox-chat: chat",
		"chat -b one two":                     "sandbox-chat: chat",
		"chat -e production -e STAGING -m hi": "sandbox-chat: chat",
		"chat -e sandbox -e Production -m hi": "local: chat",
		"chat --agent-version 3 -m hi":        "local: chat",
		"chat -e production -m hi --clear":    "ask: chat",
		"chat -e production -b hi clear":      "local: chat",
		"chat -e production -t clear -m hi":   "local: chat",
		"chat":                                "menu: chat",
	})
}

func TestUnknownOptionsLowerNothing(t *testing.T) {
	checkOutcomes(t, map[string]string{
		"--force deploy all":            "gated: deploy all",
		"--profile work deploy all":     "gated: deploy all",
		"skills --new deploy":           "gated: skills deploy",
		"skills --new x --newer deploy": "gated: skills deploy",
		"deploy all --notes --help":     "gated: deploy all",
		"logs --new x":                  "read: logs",
	})
}

func TestUnknownWords(t *testing.T) {
	checkOutcomes(t, map[string]string{
		`"$X" all`:                          `undecided "$X"`,
		`$X`:                                `undecided $X`,
		`version "$X" 3`:                    `undecided "$X"`,
		`workflows "$X" onboarding`:         `undecided "$X"`,
		`push "$X" --force`:                 `undecided "$X"`,
		`push skill --force "$X"`:           `undecided "$X"`,
		`push skill --force --"$X"`:         `undecided --"$X"`,
		`push skill --force --name $X`:      `undecided $X`,
		`skills --skill-name $X versions`:   `undecided $X`,
		`version create -m $X`:              `undecided $X`,
		`chat -e "$X" -m hi`:                `undecided "$X"`,
		`chat -e production -m $X`:          `undecided $X`,
		`sync "$X"`:                         `undecided "$X"`,
		`skills $X --help`:                  `undecided $X`,
		`deploy "$X"`:                       "gated: deploy",
		`workflows -v $X deploy onboarding`: "gated: workflows deploy",
		`version promote $X`:                "gated: version promote",

		`logs --name "$X"`:                   "read: logs",
		`logs --name $X`:                     "read: logs",
		`test $X`:                            "local: test",
		`sync --check $X`:                    "stage: sync",
		`version diff $X $X`:                 "read: version diff",
		`skills --skill-name "$X" versions`:  "read: skills versions",
		`skills versions --skill-name $X`:    "read: skills versions",
		`workflows status $X`:                "read: workflows status",
		`workflows workspace "$X"`:           "read: workflows workspace",
		`push skill --force --name "$X"`:     "stage: push skill",
		`push skill --force --name="$X"`:     "stage: push skill",
		`chat -e production -m "$X" -t "$X"`: "local: chat",
		`"$X" --help`:                        "inert",
		`deploy --help $X`:                   "inert",
	})
}

func TestEveryRowIsReachable(t *testing.T) {
	for row := range Rows() {
		line := row.Verb + " --force"
		if strings.HasPrefix(row.Verb, "sync") {
			line = row.Verb
		}
		for need := range strings.FieldsSeq(row.With) {
			option, _, _ := strings.Cut(need, "|")
			line += " " + option + " --json"
		}
		if row.Verb == "chat" && row.With != sandbox {
			line += " --env production"
		}
		if diff := cmp.Diff(row, Parse(words(line)).Row, cmp.AllowUnexported(Row{})); diff != "" {
			t.Errorf("lua %s (-want +got):\n%s", line, diff)
		}
		if strings.Contains(row.does, "{}") && row.Kind == "" {
			t.Errorf("lua %s has a target of no kind", line)
		}
	}
}

// FuzzParse checks that an option that lua-cli lacks never makes a call milder,
// and that no line upsets what is derived from a call.
func FuzzParse(f *testing.F) {
	for _, line := range []string{"deploy all", "env -dk K live", `chat -e "$X" -b @a $X`, "-- version promote -h", "push ''"} {
		f.Add(line)
	}
	f.Fuzz(func(t *testing.T, line string) {
		call := Parse(words(line))
		if text := call.Canonical() + call.Does(); strings.ContainsAny(text, "\n\x1b") {
			t.Errorf("lua %s is shown as %q", line, text)
		}
		call.Files()
		call.Out()
		with := Parse(words("--no-such-option=1 " + line))
		if call.Status == Known && with.Status == Known && with.Row.Class < call.Row.Class {
			t.Errorf("lua %s is %s, and %s with an unknown option", line, outcome(call), outcome(with))
		}
	})
}
