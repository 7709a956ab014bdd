package lua

import (
	"slices"
	"strings"

	"lua-agent-builder/lib/luacli"
	"lua-agent-builder/lib/policy"
	"lua-agent-builder/lib/project/nearby"
	"lua-agent-builder/lib/shell/reach"
)

// hinted is what Hints has seen. A call may be put together from two texts: `CLI=lua` in one, and `$CLI deploy all`.
type hinted struct {
	// named is set once a text names lua, inProject once a folder is a project, and unread once a part is left out.
	named, inProject, unread bool
	// unsearched holds the texts that came before either.
	unsearched []string
	// verbs are the first words of the calls that need a yes.
	verbs policy.Terms
}

var (
	// ownWords are enough by themselves.
	ownWords = policy.Terms{
		{Text: "heylua"}, {Text: "lua-ai"}, {Text: "lua-cli"}, {Text: "lua_cli"}, {Text: "lua_api_"},
		{Text: "lua_deploy_confirmed"}, {Text: "--auto-deploy"},
	}
	sharedWord = policy.Terms{{Text: interpreter, Starts: true, Ends: true}}
	// promote is the second word of a production verb whose first is everywhere.
	promote = policy.Terms{{Text: "promote", Starts: true, Ends: true}}
)

// Hints looks for the platform's names and, where a program may be lua-cli, for the words of a call that needs a yes.
func (s *Set) Hints(j *policy.Judgement, place reach.Place) bool {
	h := &s.hinted
	h.named = h.named || sharedWord.In(place.Words)
	h.inProject = h.inProject || slices.Contains(place.Names, nearby.ConfigFile)
	h.unread = h.unread || place.Unread
	if h.unsearched = append(h.unsearched, place.Text); h.inProject && (h.named || h.unread) {
		return true
	}
	for (h.named || h.inProject) && len(h.unsearched) > 0 {
		text := h.unsearched[0]
		if h.unsearched = h.unsearched[1:]; h.hasCall(text) || h.inProject && strings.Contains(text, "/developer/") ||
			h.named && (hasOpenCall(text) || hasCallOfVariable(text) || hasLoosePromote(text)) {
			return true
		}
	}
	api := j.Environ.Get(apiVariable)
	return ownWords.In(place.Words) || api != "" && strings.Contains(place.Text, strings.TrimRight(api, "/"))
}

// hasOpenCall reports whether some text gives lua a word that is worked out at run time, and may decide the verb.
// The language's name, as in "Lua $VERSION", has a capital.
func hasOpenCall(text string) bool {
	for {
		before, after, found := strings.Cut(text, interpreter+" ")
		if !found {
			return false
		}
		line, _, _ := strings.Cut(after[:min(len(after), 200)], "\n")
		first, _, _ := strings.Cut(strings.TrimLeft(line, " \t"), " ")
		isComputed := strings.ContainsAny(first, `$\`) && !strings.ContainsAny(first, "./(") ||
			strings.HasPrefix(first, "{{")
		if sharedWord.In(before[max(0, len(before)-2):]+interpreter) && (isComputed || startsCall(line, false)) {
			return true
		}
		text = after
	}
}

// hasCallOfVariable reports whether a program that a variable names is given words that may need a yes.
func hasCallOfVariable(text string) bool {
	for command := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '\n' || r == ';' || r == '&' }) {
		if command = strings.TrimLeft(command, " \t@\""); !strings.HasPrefix(command, "$") {
			continue
		}
		_, args, _ := strings.Cut(command, " ")
		for strings.HasPrefix(args, "--") { // any program has long options
			_, args, _ = strings.Cut(args, " ")
		}
		if startsCall(args, false) {
			return true
		}
	}
	return false
}

// hasLoosePromote looks for promote, but not in prose, where another word follows it.
func hasLoosePromote(text string) bool {
	for _, after := range promote.Find(text) {
		next, _, _ := strings.Cut(strings.TrimPrefix(after, " "), " ")
		if next == "" || strings.Trim(next, "abcdefghijklmnopqrstuvwxyz.,") != "" {
			return true
		}
	}
	return false
}

// hasCall looks for the words of a call that needs a yes. Any line may give them to lua-cli, through a
// function, a script or a list that has a word on each line.
func (h *hinted) hasCall(text string) bool {
	if h.verbs == nil {
		h.verbs = stoppedVerbs()
	}
	for verb, after := range h.verbs.Find(strings.ReplaceAll(text, "git push", "git")) {
		if strings.IndexAny(after, "=:<>[{(.") == 0 { // as in version=3
			continue
		}
		if first, _, _ := strings.Cut(after, "\n"); strings.Trim(first, " \t\r\\\"',") == "" {
			after = listMarks.Replace(after)
		}
		if call := luacli.Parse(argumentsIn(verb.Text + after)); call.AutoDeploy() ||
			call.Status == luacli.Known && call.Row.Class >= luacli.Ask {
			return true
		}
	}
	return false
}

var listMarks = strings.NewReplacer("\n", " ", "- ", " ")

func stoppedVerbs() (verbs policy.Terms) {
	stopped := map[string]bool{}
	for row := range luacli.Rows() {
		first, _, _ := strings.Cut(row.Verb, " ")
		stopped[first] = stopped[first] || row.Class >= luacli.Ask
	}
	for row := range luacli.Rows() {
		for verb := range strings.FieldsSeq(row.Verb + " " + row.Aliases) {
			if stopped[row.Verb] && row.With == "" {
				verbs = append(verbs, policy.Term{Text: verb, Starts: true, Ends: true})
			}
		}
	}
	return verbs
}
