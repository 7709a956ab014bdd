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
	// named is set once a text names lua, and inProject once a folder is a project.
	named, inProject bool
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
)

// Hints looks for the platform's names and, where a program may be lua-cli, for the words of a call that needs a yes.
func (s *Set) Hints(_ *policy.Judgement, place reach.Place) bool {
	h := &s.hinted
	h.named = h.named || sharedWord.In(place.Words)
	h.inProject = h.inProject || slices.Contains(place.Names, nearby.ConfigFile)
	if h.unsearched = append(h.unsearched, place.Text); h.named && h.inProject {
		return true
	}
	for (h.named || h.inProject) && len(h.unsearched) > 0 {
		text := h.unsearched[0]
		if h.unsearched = h.unsearched[1:]; h.hasCall(text) || h.inProject && strings.Contains(text, "/developer/") ||
			h.named && hasOpenCall(text) {
			return true
		}
	}
	return ownWords.In(place.Words)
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
		isComputed := strings.ContainsAny(first, `$\`) && !strings.ContainsAny(first, "./(")
		if sharedWord.In(before[max(0, len(before)-2):]+interpreter) && (isComputed || startsCall(line, false)) {
			return true
		}
		text = after
	}
}

func hasName(line string) bool {
	return strings.Contains(line, interpreter) || strings.Contains(line, "LUA") || strings.Contains(line, "Lua")
}

// hasCall looks for the words of a call that needs a yes, in the lines that may give them to lua-cli.
func (h *hinted) hasCall(text string) bool {
	if h.verbs == nil {
		h.verbs = stoppedVerbs()
	}
	var computed strings.Builder
	for line := range strings.Lines(text) {
		if strings.ContainsAny(line, "$=`\\") || hasName(line) {
			computed.WriteString(strings.ReplaceAll(line, "git push", "git"))
		}
	}
	for verb, after := range h.verbs.Find(computed.String()) {
		if strings.IndexAny(after, "=:<>[{(.") == 0 { // as in version=3
			continue
		}
		if call := luacli.Parse(argumentsIn(verb.Text + after)); call.AutoDeploy() ||
			call.Status == luacli.Known && call.Row.Class >= luacli.Ask {
			return true
		}
	}
	return false
}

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
