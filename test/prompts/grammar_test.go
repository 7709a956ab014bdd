package prompts

import (
	"fmt"
	"io"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"lua-agent-builder/lib/cli"
	"lua-agent-builder/lib/gate"
	"lua-agent-builder/lib/luacli"
	"lua-agent-builder/lib/policy"
	"lua-agent-builder/lib/policy/lua"
	"lua-agent-builder/lib/shell"
)

func helperTree() *cobra.Command {
	root := (&cli.App{Stdout: io.Discard, Stderr: io.Discard}).Root()
	root.InitDefaultHelpCmd()
	return root
}

func (l line) isHelper() bool {
	program, _ := l.split()
	return path.Base(program) == "lua-builder"
}

func (l line) isLuaCLI() bool {
	program, args := l.split()
	return len(args) > 0 && luacli.Identify(shell.Lit(program), args) != luacli.Other
}

// checkGrammar returns an error if a line has a verb or an option that its
// program lacks. Only a complete line must have all its arguments.
func checkGrammar(l line, complete bool) error {
	_, args := l.split()
	switch {
	case l.isLuaCLI():
		return luacli.Check(args)
	case l.isHelper():
		return checkHelper(args, complete)
	}
	return nil
}

func checkHelper(args []shell.Word, complete bool) error {
	const anyValue = "1" // parses as a flag of any type but a duration
	var words []string
	for _, arg := range args {
		word, known := arg.Literal()
		if !known {
			word = anyValue
		}
		words = append(words, word)
	}
	if !complete && slices.Index(words, anyValue) == 0 {
		return nil
	}
	cmd, rest, err := helperTree().Find(words)
	if err != nil {
		return err
	}
	cmd.InitDefaultHelpFlag()
	cmd.InitDefaultVersionFlag()
	flags := cmd.Flags()
	flags.AddFlagSet(cmd.InheritedFlags())
	if !complete && len(rest) > 0 && strings.HasPrefix(rest[len(rest)-1], "-") {
		rest = append(rest, anyValue) // prose may name a flag without its value
	}
	err = flags.ParseAll(rest, func(flag *pflag.Flag, value string) error {
		if value == anyValue {
			flag.Changed = true
			return nil
		}
		return flags.Set(flag.Name, value)
	})
	operands := flags.Args()
	switch {
	case err != nil, flags.Changed("help"):
		return err
	case cmd.HasSubCommands() && len(operands) > 0 && operands[0] != anyValue:
		return fmt.Errorf("%s has no command %q", cmd.CommandPath(), operands[0])
	case !complete || cmd.HasSubCommands():
		return nil
	}
	if err := cmd.ValidateArgs(operands); err != nil && !slices.Contains(operands, anyValue) {
		return err
	}
	return cmd.ValidateRequiredFlags()
}

// isWrongOnPurpose knows the manual's examples of lines that the gate cannot read.
func isWrongOnPurpose(code string) bool {
	return slices.ContainsFunc(gate.Rules(), func(r policy.Rule) bool {
		return r.Hit == code && (r == lua.VerbUnknown || r == policy.Unchecked)
	})
}

func TestEveryCommandLineParses(t *testing.T) {
	for _, p := range append(prompts(t), manual(t)...) {
		for _, s := range p.snippets() {
			if isWrongOnPurpose(s.Code) {
				continue
			}
			for _, l := range readings(s.Code) {
				if err := checkGrammar(l, s.Block); err != nil {
					t.Errorf("%s: %s: %v", p.path, l, err)
				}
			}
		}
	}
}

func TestGrammarCheckFindsMistakes(t *testing.T) {
	for _, synopsis := range []string{
		"lua push skill --ci --force [--skill NAME]",
		"lua version list|lsit",
		"LUA_DEPLOY_CONFIRMED=1 lua version promote N --force",
		`"${CLAUDE_PLUGIN_ROOT}/bin/lua-builder" chat --text 'MESSAGE'`,
		"lua-builder chat -m TEXT surplus",
		"lua-builder qa nothing",
		"bin/lua-builder nothing",
	} {
		if !slices.ContainsFunc(readings(synopsis), func(l line) bool { return checkGrammar(l, true) != nil }) {
			t.Errorf("%s passes", synopsis)
		}
	}
}
