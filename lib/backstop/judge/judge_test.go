package judge_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"lua-agent-builder/lib/backstop"
	"lua-agent-builder/lib/backstop/judge"
	"lua-agent-builder/lib/backstop/preload"
	"lua-agent-builder/lib/fault"
	"lua-agent-builder/lib/gate"
	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/luacli"
	"lua-agent-builder/lib/policy"
	"lua-agent-builder/lib/shell"
	"lua-agent-builder/lib/toolcall"
)

const prefix = toolcall.Prefix + " "

// A session plays the gate and the supervisor around the judge.
type session struct {
	t   *testing.T
	env host.Env
	dir string
}

func newSession(t *testing.T) *session {
	s := &session{t, host.Env{"HOME=" + t.TempDir(), "TMPDIR=" + t.TempDir()}, t.TempDir()}
	if err := os.WriteFile(filepath.Join(s.dir, "lua.skill.yaml"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	return s
}

// A call has been answered with Yes, if it had a dialog.
type call struct {
	*session
	dialog   string
	question judge.Question
	end      func()
}

var optionParts = regexp.MustCompile(`--require (.*)/preload/\w+/call-([\w-]+)/`)

func (s *session) send(command string) call {
	s.t.Helper()
	sent := toolcall.Call{Session: "s", Command: command, Dir: s.dir}
	result := gate.Judge(policy.Request{Call: sent, Environ: s.env})
	if result.Decision == toolcall.Deny {
		s.t.Fatalf("%s: %s", command, result.Reason())
	}
	option, end, err := backstop.Begin(s.env, sent, result.Record(sent, s.env))
	if err != nil {
		s.t.Fatal(err)
	}
	s.t.Cleanup(end)
	parts := optionParts.FindStringSubmatch(option)
	return call{s, result.Reason(), judge.Question{Folder: parts[1], Ticket: parts[2]}, end}
}

// runs returns what becomes of a run of lua-cli: "runs", "holds" or the refusal's code.
func (c call) runs(args string) string {
	c.question.Args = strings.Fields(args)
	switch rules, err := c.question.Answer(c.t.Context(), c.env, c.dir); {
	case err != nil:
		return string(fault.CodeOf(err))
	case len(rules) > 0:
		return "holds"
	}
	return "runs"
}

func (c call) expect(want string, runs ...string) call {
	c.t.Helper()
	for _, args := range runs {
		if got := c.runs(args); got != want {
			c.t.Errorf("after the dialog %q, lua %s: %s, want %s", c.dialog, args, got, want)
		}
	}
	return c
}

func (c call) names(parts ...string) call {
	c.t.Helper()
	for _, part := range parts {
		if !strings.Contains(c.dialog, part) {
			c.t.Errorf("the dialog lacks %q:\n%s", part, c.dialog)
		}
	}
	return c
}

const stopped = string(backstop.Stopped)

func TestEveryRowThatNeedsAYesIsStoppedAndThenRunsWithIt(t *testing.T) {
	s := newSession(t)
	for row := range luacli.Rows() {
		if row.Class > luacli.Gated {
			continue
		}
		args := row.Verb
		for need := range strings.FieldsSeq(row.With) {
			option, _, _ := strings.Cut(need, "|")
			args += " " + option + "=x"
		}
		parsed := luacli.Parse(shell.Lits(strings.Fields(args)...))
		command := "./" + toolcall.Hash(args)
		switch class := parsed.Row.Class; {
		case class > luacli.Gated || parsed.AutoDeploy():
		case class >= luacli.Ask:
			s.send(command).expect(stopped, args)
			s.send(prefix+command).names("lua "+parsed.Row.Verb).expect("runs", args)
		case parsed.Row.RunsCode:
			s.send(command).expect("holds", args)
		default:
			s.send(command).expect("runs", args)
		}
	}
}

func TestAYesCoversWhatItsDialogNamed(t *testing.T) {
	const deploy = "deploy skill --name a --set-version 1"
	for command, c := range map[string]struct{ runs, stops []string }{
		prefix + "lua " + deploy: {
			[]string{deploy, "--ci deploy SKILL --set-version=1 --name=a --force"},
			[]string{"deploy skill --name b --set-version 1", "deploy skill --name a --set-version 2", "deploy all", "push all"},
		},
		prefix + `lua deploy skill --name a --set-version "$V"`: {[]string{deploy}, []string{"deploy skill --name b"}},
		prefix + `lua deploy skill $OPTIONS`:                    {[]string{deploy}, []string{"deploy webhook --name a"}},
		prefix + "lua -- version promote 2; ./more":             {[]string{"version promote 2"}, []string{"version promote 3"}},
		"cd .. && " + prefix + "lua " + deploy:                  {nil, []string{deploy}},
		"lua push all --force; ./more":                          {[]string{"push all --force"}, []string{deploy}},
		`lua version "$VERB" 3`:                                 {[]string{"version promote 3"}, []string{deploy}},
		"heylua release now":                                    {[]string{"release now"}, []string{"launch now", deploy}},
		"rtk lua deploy all":                                    {[]string{"deploy all"}, []string{deploy}},
		prefix + "./anything":                                   {[]string{deploy, "push all", "test skill"}, nil},
		prefix + `eval "$(./print)"`:                            {[]string{deploy}, nil},
		prefix + "lua test skill --name a":                      {[]string{"test skill --name a"}, []string{deploy}},
		"export " + prefix + "; ./anything":                     {nil, []string{deploy}},
		"echo '" + prefix + "'; ./anything":                     {nil, []string{deploy}},
		"lua-builder permissions merge; ./anything":             {nil, []string{deploy}},
	} {
		newSession(t).send(command).expect("runs", c.runs...).expect(stopped, c.stops...)
	}
	s := newSession(t)
	s.send(prefix+"lua test skill --name a").expect("holds", "test skill --name b", "test job --name a")
	s.send(prefix+`lua test "$KIND" --name a`).expect("runs", "test skill --name a", "test job --name a")
	held := s.send("node try.js")
	held.question.Held = []preload.Request{{Method: "DELETE", URL: "https://api.test/orders/1"}}
	held.expect(string(backstop.Held), "test job --name a")
	s.send(prefix+"node try.js").names("lua test job a").
		expect("runs", "test job --name a").expect("holds", "test skill --name a")
	s.send(prefix+"lua-builder qa run suite.yaml").names("LOCAL_RUN_CONFIRM").
		expect("runs", "test skill --name=a", "test workflow --name=b").expect(stopped, deploy)
}

func TestAYesEndsWithItsCall(t *testing.T) {
	c := newSession(t).send(prefix+"./ship").expect("runs", "deploy all")
	c.end()
	c.expect(stopped, "deploy all")
}

func TestAScriptOfSeveralStepsGetsThroughInTheEnd(t *testing.T) {
	s := newSession(t)
	s.send("cd . && ./ship").expect(stopped, "push all --force")
	s.send("cd . && env "+prefix+"./ship").names("lua push all").
		expect("runs", "push all --force").expect(stopped, "version promote 2")
	// Each try makes a new version.
	s.send("cd . && "+prefix+"./ship").names("lua push all", "(version 2)").
		expect("runs", "push all --force").expect(stopped, "version promote 3")
	s.send("cd . && "+prefix+"./ship").names("lua push all", "(version any)").
		expect("runs", "push all --force", "version promote 4").expect(stopped, "deploy all")
}

// Each try ends at its first stop, and makes new versions.
func TestALongScriptGetsThroughAndItsDialogNamesEveryStep(t *testing.T) {
	s := newSession(t)
	const steps = 12
	for try := 1; try <= 2*steps+1; try++ {
		c := s.send(prefix+"lua deploy skill --name seen --set-version 1; ./ship").
			expect("runs", "deploy skill --name seen --set-version 1")
		done := 0
		for done < steps && c.runs(fmt.Sprintf("deploy skill --name s%d --set-version %d", done, try)) == "runs" {
			c.names(fmt.Sprintf(`"s%d"`, done))
			done++
		}
		if c.end(); done == steps {
			return
		}
	}
	t.Error("no number of dialogs let the script end")
}

func TestADialogSaysWhatItHasNoRoomFor(t *testing.T) {
	var lines []string
	for i := range 150 {
		lines = append(lines, fmt.Sprint(prefix, "lua version promote ", i))
	}
	s := newSession(t)
	s.send(strings.Join(lines[:40], " && ")).names("(version 0)", "(version 39)")
	s.send(strings.Join(lines, " && ")).names("more, which a Yes also lets run").expect("runs", "version promote 149")
}

func TestAProjectsOwnRuleStopsNothingInsideLuaCLI(t *testing.T) {
	s := newSession(t)
	const rules = `{"rules": [{"name": "a", "program": "heylua", "args": ["logs"], "decision": "ask", "why": "private"}]}`
	if err := os.WriteFile(filepath.Join(s.dir, "lua-builder.json"), []byte(rules), 0o600); err != nil {
		t.Fatal(err)
	}
	s.send("heylua logs").names("RULE_CONFIRM").expect("runs", "logs").expect(stopped, "deploy all")
}

func TestAMenuIsStoppedOnlyIfSomethingCouldAnswerIt(t *testing.T) {
	c := newSession(t).send("./menu").expect("runs", "skills production")
	c.question.Fed = true
	c.expect(stopped, "skills production").expect("runs", "skills production --help", "logs --json")
}

// A rollback must not be impossible just when the disk is full.
func TestWithoutAStateFolderThePrefixStillWorks(t *testing.T) {
	s := newSession(t)
	s.env = s.env.With("XDG_STATE_HOME=" + os.DevNull)
	for command, want := range map[string]string{prefix + "lua deploy all": "runs", "./ship": stopped} {
		option, end, err := backstop.Begin(s.env, toolcall.Call{Command: command}, toolcall.Record{})
		if err != nil {
			t.Fatal(err)
		}
		parts := optionParts.FindStringSubmatch(option)
		call{s, command, judge.Question{Folder: parts[1], Ticket: parts[2]}, end}.expect(want, "deploy all").end()
	}
}
