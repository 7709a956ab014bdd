package prompts

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"lua-agent-builder/lib/shell"
)

var (
	// A token is a word with its quotes and its <placeholders>, or a bracket.
	token       = regexp.MustCompile(`(?:'[^']*'|"(?:\\.|[^"])*"|<[\w-][^<>]*>|[^\s'"\[\]])+|[\[\]]`)
	endsCommand = regexp.MustCompile(`^(#|\||&|;|\d?>|<$|<<)`)
	alternates  = regexp.MustCompile(`^[\w-]+(\|[\w-]+)+$`)
	assignment  = regexp.MustCompile(`^[A-Z_]+=`)
	placeholder = regexp.MustCompile(`^[A-Z][A-Z_]*$|^<.*>$|\$|\*|…|\.\.\.`)
	angled      = regexp.MustCompile(`^<.*>$`)
)

// A line is one reading of a synopsis: its words, still quoted.
type line []string

// readings returns the first command of a synopsis once for each choice among
// its alternatives, with every optional part and with none.
func readings(synopsis string) []line {
	var full, bare line
	depth := 0
	for _, word := range token.FindAllString(synopsis, -1) {
		switch {
		case word == "[":
			depth++
		case word == "]":
			depth--
		case word == "|" && depth > 0: // as in [--this | --that]
		case endsCommand.MatchString(word):
			return choicesOfBoth(full, bare)
		default:
			full = append(full, word)
			if depth == 0 {
				bare = append(bare, word)
			}
		}
	}
	return choicesOfBoth(full, bare)
}

func choicesOfBoth(full, bare line) []line {
	if slices.Equal(full, bare) {
		return full.choices()
	}
	return append(full.choices(), bare.choices()...)
}

func (l line) choices() (all []line) {
	i := slices.IndexFunc(l, alternates.MatchString)
	if i < 0 {
		return []line{l}
	}
	for choice := range strings.SplitSeq(l[i], "|") {
		all = append(all, slices.Concat(l[:i], line{choice}, l[i+1:]).choices()...)
	}
	return all
}

// String returns the line as a shell would take it.
func (l line) String() string {
	words := slices.Clone(l)
	for i, word := range words {
		words[i] = angled.ReplaceAllString(word, "VALUE")
	}
	return strings.Join(words, " ")
}

// split returns the program and its arguments, past any assignments.
func (l line) split() (program string, args []shell.Word) {
	for len(l) > 0 && (l[0] == "env" || assignment.MatchString(l[0])) {
		l = l[1:]
	}
	if len(l) == 0 {
		return "", nil
	}
	for _, word := range l[1:] {
		if word = unquote(word); placeholder.MatchString(word) && !strings.HasPrefix(word, "--") {
			args = append(args, shell.Unknown(word))
		} else {
			args = append(args, shell.Lit(word))
		}
	}
	return unquote(l[0]), args
}

var unquote = strings.NewReplacer(`'`, "", `"`, "").Replace

func TestReadings(t *testing.T) {
	for synopsis, want := range map[string][]line{
		`lua a|b -m 'x | y' | jq .`:  {{"lua", "a", "-m", "'x | y'"}, {"lua", "b", "-m", "'x | y'"}},
		`lua c [-t <some id>] # why`: {{"lua", "c", "-t", "<some id>"}, {"lua", "c"}},
		`lua d [--e | --f] 2>&1`:     {{"lua", "d", "--e", "--f"}, {"lua", "d"}},
	} {
		if diff := cmp.Diff(want, readings(synopsis)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", synopsis, diff)
		}
	}
}
