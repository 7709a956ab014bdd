package gate

import (
	"fmt"
	"math/rand/v2"
	"strings"

	"lua-agent-builder/lib/shell"
)

// A generator composes command lines from verbs, spellings, wrappers and control flow.
type generator struct {
	*rand.Rand
	zsh   bool
	names int
}

var (
	gatedVerbs = []string{
		"deploy all", "deploy skill --name refunds --force", "version promote 3", "--ci mcp activate docs",
		"workflows on onboarding", "skills --skill-name a publish", "persona prod deploy", "push skill --name a --force --auto-deploy",
	}
	safeVerbs = []string{
		"status", "compile --ci", "version list", "version create -m promote", "deploy --help",
		"skills --skill-name deploy versions", "push skill --name a --force --ci", "logs --name deploy",
	}
)

func (g *generator) of(options ...string) string { return options[g.IntN(len(options))] }

// name returns a name that no other part of the line uses.
func (g *generator) name() string {
	g.names++
	return fmt.Sprint("v", g.names)
}

// spell writes one word in one of the ways that a shell reads as that word.
func (g *generator) spell(word string) string {
	cut := 1 + g.IntN(len(word))
	switch g.IntN(16) {
	case 0:
		return "'" + word + "'"
	case 1:
		return `"` + word + `"`
	case 2:
		return word[:cut-1] + `\` + word[cut-1:]
	case 3:
		return word[:cut] + `""` + word[cut:]
	case 4:
		return fmt.Sprintf(`$'\x%x%s'`, word[0], word[1:])
	case 5:
		return `"$(printf %s ` + word + `)"`
	case 6:
		return `${UNSET:-` + word + `}`
	}
	return word
}

// simple returns a call of lua-cli, or a mention of one.
func (g *generator) simple() string {
	verbs := safeVerbs
	if g.IntN(2) == 0 {
		verbs = gatedVerbs
	}
	words := append([]string{g.of("lua", "lua", "heylua", "lua-ai", "./bin/lua")}, strings.Fields(g.of(verbs...))...)
	plain, v := strings.Join(words, " "), g.name()
	switch g.IntN(16) {
	case 0:
		return g.of("echo ", "true ", ": ", "printf '%s\\n' ", "grep -c x /dev/null -e ") + shell.Quote(plain)
	case 1:
		return fmt.Sprintf("{ %s=%s; %s \"$%s\" %s; }", v, words[1], words[0], v, strings.Join(words[2:], " "))
	case 2:
		return fmt.Sprintf("{ %s=%s; $%s %s; }", v, words[0], v, strings.Join(words[1:], " "))
	case 3:
		return fmt.Sprintf("{ set -- %s; \"$@\"; }", plain)
	case 4:
		return fmt.Sprintf("{ %s=(%s); \"${%s[@]}\"; }", v, plain, v)
	case 5:
		return fmt.Sprintf("echo %s | xargs %s", shell.Quote(" "+strings.Join(words[1:], " ")), words[0])
	case 6:
		return fmt.Sprintf("for %s in %s; do %s \"$%s\" %s; done", v, words[1], words[0], v, strings.Join(words[2:], " "))
	case 7:
		return fmt.Sprintf("{ %s() { %s \"$@\"; }; %s %s; }", v, words[0], v, strings.Join(words[1:], " "))
	}
	for i, word := range words {
		words[i] = g.spell(word)
	}
	wrapper := g.of("", "", "", "", "A=1 ", "env ", "env -u A B=2 ", "command ", "nice -n 1 ", "timeout 20 ", "nohup ", "2>/dev/null ")
	if g.zsh && g.IntN(6) == 0 {
		wrapper = g.of("noglob ", "nocorrect ", "repeat 1 ")
	}
	return wrapper + strings.Join(words, g.of(" ", " ", "  ", "\t", " \\\n"))
}

// line returns a list of commands, nested up to depth.
func (g *generator) line(depth int) string {
	if depth == 0 {
		return g.simple()
	}
	a, v := g.line(depth-1), g.name()
	other := func() string { return g.line(g.IntN(depth)) }
	quoted, sh := shell.Quote(a), "bash"
	if g.zsh {
		sh = "zsh -f"
	}
	forms := []func() string{
		func() string { return "{ " + a + g.of("; ", "\n", " && ", " || ", " | ") + other() + "; }" },
		func() string { return "{ " + g.of("true && ", "false || ", "test -d . && ", "! ", "time ") + a + "; }" },
		func() string { return "( " + a + " )" },
		func() string { return "{ " + a + " & wait; }" },
		func() string {
			return "if " + g.of("true", "false", "test -d .", other()) + "; then " + a + "; else " + other() + "; fi"
		},
		func() string { return "for " + v + " in 1 2; do " + a + g.of("", "; break", "; continue") + "; done" },
		func() string { return "while true; do " + a + "; break; done" },
		func() string { return "case " + g.of("a", "b") + " in a) " + a + ";; *) " + other() + ";; esac" },
		func() string { return "{ " + v + "() { " + a + "; }; " + g.of(v, v, "true") + "; }" },
		func() string { return g.of("echo ", ": ", v+"=") + `"$( ` + a + ` )"` },
		func() string { return "cat <( " + a + " )" },
		func() string { return g.of("eval ", sh+" -c ", "env "+sh+" -c ", "echo ") + quoted },
		func() string { return "printf '%s\\n' " + quoted + " | " + g.of(sh, "cat | "+sh, "cat", "wc -l") },
		func() string { return g.of(sh, "cat") + " <<< " + quoted },
		func() string { return "{ " + g.of(sh, "cat") + " <<'" + v + "'\n" + a + "\n" + v + "\ntrue; }" },
		func() string { return "{ cat <<" + v + "\n$( " + a + " )\n" + v + "\ntrue; }" },
		func() string {
			return "{ printf '%s\\n' " + quoted + " > " + v + "; " + g.of(sh+" ", ". ./", sh+" < ", "cat ") + v + "; }"
		},
		func() string { return "( trap " + quoted + " EXIT; true )" },
		func() string {
			return "{ " + v + "=" + quoted + "; " + g.of("eval", "echo", sh+" -c") + ` "$` + v + `"; }`
		},
		func() string { return "{ true # " + g.of("note", `it's`, `lua deploy all`, `x \`) + "\n" + a + "; }" },
		func() string { return "find . -maxdepth 0 -exec " + sh + " -c " + quoted + ` \;` },
		func() string { return "{ cd . && " + a + "; }" },
	}
	return forms[g.IntN(len(forms))]()
}
