package discovery

import (
	"cmp"
	"slices"
	"strings"

	"lua-agent-builder/lib/text"
)

var (
	// platformObjects are the objects of lua-cli's SDK that reach the platform.
	platformObjects = []string{"Baskets", "CDN", "Channels", "Data", "Jobs", "Orders", "Products", "Templates", "User",
		"Voice", "Workflows"}
	platformRead = text.Pattern(`^(?:get|list|search|find|collections)`)
	// writingMethod matches what changes things on a platform record or a vendor's client.
	writingMethod = text.Pattern(
		`^(?:(?:save|update|patch|unset|send|post|put|create|insert|upsert|delete|remove|destroy|cancel|charge|refund|publish|upload|trigger|(?:de)?activate)(?:[A-Z]\w*)?|clear|addItem|placeOrder|(?:write|append)File(?:Sync)?)$`)
	writingVerb = text.Pattern(`(?i)^(?:POST|PUT|PATCH|DELETE)$`)
	// inertPackages only compute. Any other package may do anything.
	inertPackages = []string{"lua-cli", "zod", "uuid", "nanoid", "lodash", "lodash-es", "date-fns", "dayjs", "luxon",
		"moment", "crypto", "path", "url", "util", "buffer"}
	// httpClients are judged by their methods and verbs instead.
	httpClients = []string{"axios", "node-fetch", "ky", "got"}
)

// An inspection is what a piece of code was seen to do.
type inspection struct {
	effect   Effect
	evidence []Evidence
	requests bool // it makes HTTP requests
	hosts    []string
}

// linkHosts returns the hosts that the code may hand to a user. Where it makes
// requests, its URLs are endpoints rather than links.
func (in inspection) linkHosts() []string {
	if in.requests {
		return nil
	}
	return in.hosts
}

func (in *inspection) note(effect Effect, at Evidence, text string) {
	at.Text = text
	in.effect = worse(in.effect, effect)
	in.evidence = append(in.evidence, at)
}

func worse(a, b Effect) Effect {
	order := []Effect{EffectNone, EffectUnknown, EffectLikely}
	return order[max(slices.Index(order, a), slices.Index(order, b))]
}

// inspect estimates the effect of the code reached. A write that is seen makes
// it likely, and what cannot be seen into makes it unknown.
func inspect(r reach) inspection {
	in := inspection{effect: EffectNone}
	if len(r.spans[0].tokens()) == 0 {
		in.note(EffectUnknown, Evidence{File: r.spans[0].file.path, Line: 1}, "source outside the project")
	}
	// A writing name counts only where something outside is in reach: a Map has delete too.
	outside := false
	for _, use := range r.packages {
		name, _, _ := strings.Cut(strings.TrimPrefix(use.module, "node:"), "/")
		switch {
		case slices.Contains(httpClients, name):
			outside, in.requests = true, true
		case !slices.Contains(inertPackages, name) && !strings.HasSuffix(use.module, ".json"):
			outside = true
			in.note(EffectUnknown, use.at, "uses "+use.module)
		}
	}
	var suspects []Evidence
	for _, s := range r.spans {
		tokens := s.tokens()
		for i, t := range tokens {
			at := Evidence{File: s.file.path, Line: t.line}
			switch {
			case t.quoted:
				in.hosts = append(in.hosts, hostsIn(t.text)...)
			case t.is("(") && i > 0:
				callee := calleeOf(tokens[:i])
				outside = outside || slices.Contains(platformObjects, callee[0])
				if !in.judgeCall(callee, at) && len(callee) > 1 && writingMethod().MatchString(callee[len(callee)-1]) {
					at.Text = strings.TrimPrefix(strings.Join(callee, "."), ".")
					suspects = append(suspects, at)
				}
			}
		}
	}
	if outside {
		for _, at := range suspects {
			in.note(EffectLikely, at, at.Text)
		}
	}
	if in.requests {
		in.judgeRequests(r.spans)
	}
	slices.SortFunc(in.evidence, func(a, b Evidence) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Text, b.Text))
	})
	in.evidence = slices.Compact(in.evidence)
	return in
}

// calleeOf returns the dotted name that ends the tokens, such as Data.create.
// Its first part is empty where the receiver is itself an expression.
func calleeOf(tokens []token) []string {
	i := len(tokens) - 1
	if tokens[i].is(">") { // type arguments, as in post<Order>(
		for i > 0 && !tokens[i].is("<") && tokens[i].line == tokens[len(tokens)-1].line {
			i--
		}
		i = max(i-1, 0)
	}
	var parts []string
	for ; i >= 0 && tokens[i].isWord(); i-- {
		parts = append(parts, tokens[i].text)
		if i--; i < 0 || !tokens[i].is(".") {
			slices.Reverse(parts)
			return parts
		}
		if i > 0 && (tokens[i-1].is("?") || tokens[i-1].is("!")) {
			i--
		}
	}
	parts = append(parts, "")
	slices.Reverse(parts)
	return parts
}

// judgeCall notes a call of something known, and reports whether it was one.
func (in *inspection) judgeCall(callee []string, at Evidence) bool {
	name, method := strings.Join(callee, "."), callee[len(callee)-1]
	switch {
	case method == "fetch", name == "Integrations.passthrough":
		in.requests = true
	case name == "Agents.invoke", name == "eval":
		in.note(EffectUnknown, at, name)
	case len(callee) > 1 && slices.Contains(platformObjects, callee[0]):
		if !platformRead().MatchString(method) {
			in.note(EffectLikely, at, name)
		}
	case callee[0] == "Object", callee[0] == "crypto", callee[0] == "z", name == "axios.create", method == "createHash", method == "createHmac":
	default:
		return false
	}
	return true
}

// judgeRequests notes each `method` option of a request that is not a plain read.
func (in *inspection) judgeRequests(spans []span) {
	for _, s := range spans {
		tokens := s.tokens()
		for i := 1; i+2 < len(tokens); i++ {
			isKey := tokens[i].text == "method" && (tokens[i-1].is("{") || tokens[i-1].is(","))
			at, value := Evidence{File: s.file.path, Line: tokens[i].line}, tokens[i+2]
			switch literal := tokens[i+1].is(":") && value.quoted; {
			case !isKey:
			case !literal:
				in.note(EffectUnknown, at, "request with a computed method")
			case writingVerb().MatchString(value.text):
				in.note(EffectLikely, at, strings.ToUpper(value.text)+" request")
			}
		}
	}
}
