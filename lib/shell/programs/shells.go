package programs

import (
	"strings"

	"lua-agent-builder/lib/shell"
	"lua-agent-builder/lib/shell/windows"
)

func posixShell(p *process) {
	dialect := shell.Bash
	if p.Name == "zsh" {
		dialect = shell.Zsh
	}
	flags, args := shellOptions(p.Args)
	switch {
	case strings.Contains(flags, "n"): // a syntax check
	case strings.Contains(flags, "c"):
		if len(args) > 0 {
			p.ViaText(p.Name + " -c")
			p.Shell(dialect, args[0], args[1:]...)
		}
	case len(args) > 0 && !strings.Contains(flags, "s"):
		p.Script(dialect, args[0], args[1:]...)
		if args[0].Splits() { // it may be options, or nothing
			p.Guess(func() { p.Start(prepend(args[1:], lit(p.Name))...) })
		}
	case p.Input() != nil:
		code := p.Input()()
		p.ViaText(p.Name)
		p.SetInput(constant(shell.Unknown("")))
		p.Shell(dialect, code, prepend(args, lit(p.Name))...)
	}
}

// shellOptions returns the single-letter options that are on, and the operands.
func shellOptions(args []word) (flags string, operands []word) {
	for len(args) > 0 {
		option, known := args[0].Literal()
		if !known || option == "" || option[0] != '-' && option[0] != '+' {
			break
		}
		args = args[1:]
		switch {
		case option == "-" || option == "--":
			return flags, args
		case listed("--version --help --no-execute", option):
			flags += "n"
		case option == "--command":
			flags += "c"
		case listed("--rcfile --init-file", option):
			args = args[min(1, len(args)):]
		case strings.HasPrefix(option, "--"):
		default:
			if strings.ContainsAny(option, "oO") && len(args) > 0 {
				if args[0].Is("noexec") {
					option += "n"
				}
				args = args[1:]
			}
			if option[0] == '-' {
				flags += option
			} else if strings.Contains(option, "n") {
				flags = strings.ReplaceAll(flags, "n", "")
			}
		}
	}
	return flags, args
}

// shellOnInput follows a program that hands its input to a shell.
func shellOnInput(p *process) { p.Start(lit("sh")) }

// FromPowerShell returns shell text that starts the same programs as a PowerShell command.
func FromPowerShell(command string) string { return windows.PowerShell(command) }

func powerShell(p *process) {
	args := p.Args
	for len(args) > 0 && isOption(args[0]) {
		option := strings.ToLower(text(args[0]))
		args = args[1:]
		switch abbreviates := func(name string) bool { return strings.HasPrefix(name, option) }; {
		case abbreviates("-command"):
			runTranslated(p, windows.PowerShell, args)
			return
		case abbreviates("-file") && len(args) > 0:
			runTranslatedFile(p, windows.PowerShell, args)
			return
		case (abbreviates("-encodedcommand") || option == "-ec") && len(args) > 0:
			runTranslated(p, windows.PowerShell, []word{lit(windows.Decode(text(args[0])))})
			return
		case abbreviates("-workingdirectory") && len(option) > 2 && len(args) > 0 || option == "-wd" && len(args) > 0:
			p.Chdir(args[0])
			args = args[1:]
		case abbreviates("-executionpolicy") || abbreviates("-windowstyle") || option == "-ep":
			args = args[min(1, len(args)):]
		}
	}
	if len(args) > 0 && strings.HasSuffix(strings.ToLower(args[0].Suffix()), ".ps1") {
		runTranslatedFile(p, windows.PowerShell, args)
	} else {
		runTranslated(p, windows.PowerShell, args)
	}
}

func commandPrompt(p *process) {
	for i, arg := range p.Args {
		// Git Bash turns /c into a path, so people double the slash.
		if !listed("/c /k //c //k -c", strings.ToLower(text(arg))) || i+1 == len(p.Args) {
			continue
		}
		args := p.Args[i+1:]
		name := strings.ToLower(args[0].Suffix())
		if (strings.HasSuffix(name, ".cmd") || strings.HasSuffix(name, ".bat")) && p.Exists(slashed(args[0])) {
			runTranslatedFile(p, windows.Batch, args)
		} else {
			runTranslated(p, windows.Batch, args)
		}
		return
	}
	runTranslated(p, windows.Batch, nil)
}

func slashed(path word) word {
	return path.Edit(func(s string) string { return strings.ReplaceAll(s, `\`, "/") })
}

func runTranslated(p *process, translate func(string) string, args []word) {
	code := shell.Join(args, " ")
	if (len(args) == 0 || code.Is("-")) && p.Input() != nil {
		code = p.Input()()
		p.SetInput(nil)
	}
	p.Via(p.Name)
	p.Shell(shell.Bash, code.Edit(translate))
}

func runTranslatedFile(p *process, translate func(string) string, args []word) {
	if file, ok := p.Read(slashed(args[0])); ok {
		p.Once(file.Path, args, func(args []word) {
			p.From(file)
			p.Via(file.Name)
			p.Shell(shell.Bash, file.Text.Edit(translate), args...)
		})
	}
}
