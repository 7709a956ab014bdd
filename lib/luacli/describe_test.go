package luacli

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"lua-agent-builder/lib/shell"
)

// checkEach compares what f says of each line with the table.
func checkEach[T any](t *testing.T, f func(line string) T, want map[string]T) {
	t.Helper()
	got := map[string]T{}
	for line := range want {
		got[line] = f(line)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestDoes(t *testing.T) {
	checkEach(t, func(line string) string { return Parse(words(line)).Does() }, map[string]string{
		"deploy skill --name refunds --set-version 1.0.2": `puts the skill "refunds" (version 1.0.2) into production`,
		"deploy --skill-name a --skill-name b":            `puts the skill "b" into production`,
		"version promote 3":                               "puts the agent (version 3) into production",
		`version promote "$X"`:                            `puts the agent (version "$X") into production`,
		"workflows deploy a -i b -v 2":                    `puts the workflow "a" (version 2) into production`,
		"mcp on a --server-name b":                        `gives the live agent the tools of the MCP server "b"`,
		"decisions rollback route 4":                      `puts the decision "route" (version 4) into production`,
		"env prod -k MODE -v secret":                      `sets the variable "MODE" in production`,
		"workflows goals pause g1":                        `pauses the goal "g1"`,
		"jobs off -i a\x1b[2J":                            `switches off the job "a\x1b[2J" in production`,
		"models set openai/gpt-4o":                        `switches the live agent to the model "openai/gpt-4o"`,
		"features disable rag":                            `switches off the feature "rag" in production`,
		"browsers rm shop --force":                        `deletes the browser "shop" from the platform`,
		"webhooks rotate-key pay":                         `replaces the key of the webhook "pay", at once`,
		"evals open":                                      "opens the evaluations dashboard in a browser",
		"drains":                                          "lists the log drains",
		"push skill --name a":                             `stages a new version of the skill "a", then offers to deploy it`,
	})
}

func TestEveryDialogCanNameItsTarget(t *testing.T) {
	for row := range Rows() {
		command := Parse(words(row.Verb)).command
		if row.Class >= Ask && strings.Contains(row.does, "{}") && row.operands+command.name+command.version == "" {
			t.Errorf("lua %s has no word or option for its %s", row.Verb, row.Kind)
		}
	}
}

func TestCanonicalMasksSecrets(t *testing.T) {
	checkEach(t, func(line string) string { return Parse(words(line)).Canonical() }, map[string]string{
		"--ci workflows -v 2 PUBLISH onboarding":             "lua workflows deploy onboarding --ci --workflow-version 2",
		"auth configure --api-key=s3cret --otp 1":            "lua auth configure --api-key *** --otp ***",
		"auth configure s3cret --token=s3cret -ps3cret":      "lua auth configure *** --token -p",
		"env live -k KEY -vs3cret":                           "lua env production --key KEY --value ***",
		"env live KEY s3cret":                                "lua env production *** ***",
		"env KEY=s3cret":                                     "lua env ***",
		"chat -e sandbox -m s3cret":                          "lua chat --env sandbox --message ***",
		"workflows run x --env KEY=s3cret":                   "lua workflows run x --env ***",
		"drains create --header Auth:s3cret --new s3cret":    "lua drains create *** --header *** --new",
		"launch s3cret":                                      "lua launch ***",
		`version "$X" 3`:                                     `lua version "$X" ***`,
		"deploy skill --name " + strings.Repeat("a", 10_000): "lua deploy skill --name '" + strings.Repeat("a", 100) + "…'",
	})
}

func TestAutoDeploy(t *testing.T) {
	checkEach(t, func(line string) bool { return Parse(words(line)).AutoDeploy() }, map[string]bool{
		"push skill --auto-deploy":        true,
		"push --auto-deploy $X":           true,
		"push skill --auto-deploy=true":   true,
		"--auto-deploy push skill":        true,
		"sync --auto-deploy":              true,
		"push skill --auto-deploy --help": false,
		"push skill --name --auto-deploy": false,
		"chat -m --auto-deploy":           false,
		"version create --auto-push":      false,
	})
}

func TestOut(t *testing.T) {
	checkEach(t, func(line string) string {
		if out, ok := Parse(words("devices key " + line)).Out(); ok {
			return out.String()
		}
		return "stdout"
	}, map[string]string{
		"":                           "stdout",
		"--out a --out=b":            "b",
		"--device-name --out a":      "stdout",
		"-- --out a":                 "stdout",
		`--out a --device-name "$X"`: "a",
		"--out a --device-name $X":   "$X",
	})
}

func TestFiles(t *testing.T) {
	message := shell.Concat(shell.Lit("see @"), shell.Unknown("$D"), shell.Lit("/auth.json and "), shell.Unknown("$REST"))
	chat := shell.Lits("chat", "-e", "production")
	for _, c := range []struct{ args, want []shell.Word }{
		{append(chat, shell.Lits("-m", "read @a.json, me@b.json\n@/c.md! @")...), shell.Lits("a.json", "/c.md")},
		{append(chat, shell.Lits("-b", "@a.txt", "x\uFEFF@b.txt")...), shell.Lits("a.txt", "b.txt")},
		{append(chat, shell.Lit("-m"), message), []shell.Word{shell.Concat(shell.Unknown("$D"), shell.Lit("/auth.json"))}},
		{words(`workflows start x --input @in.json --approve s1=@ok.json --note me@b`), shell.Lits("in.json", "ok.json")},
		{words("marketplace template apply --file agents.txt"), shell.Lits("agents.txt")},
		{words("chat -m @a.json --help"), nil},
	} {
		if diff := cmp.Diff(c.want, Parse(c.args).Files()); diff != "" {
			t.Errorf("%v (-want +got):\n%s", c.args, diff)
		}
	}
}

func TestCheck(t *testing.T) {
	checkEach(t, func(line string) string {
		if err := Check(words(line)); err != nil {
			return err.Error()
		}
		return ""
	}, map[string]string{
		"--version":                       "",
		`workflows signal "$X" paid --ci`: "",
		"test skill --name x --input {}":  "",
		"logs --since 5m":                 "",
		"version promote 3 --force":       "lua version promote has no option --force",
		"skills launch":                   "lua skills has no launch",
		"compile everything":              "lua compile does not take everything",
		"deploy skil":                     "lua deploy does not take skil",
		`push "$X" --set-versions 1 --ci`: "lua push has no option --set-versions",
	})
}
