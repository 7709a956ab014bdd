package verdict

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"lua-agent-builder/lib/qa/discovery"
	"lua-agent-builder/lib/qa/store"
	"lua-agent-builder/lib/text"
)

// A reply that says "I have refunded it" claims an action of a kind. Only a call of that kind backs it, and
// a tool's kinds are read from the English words of its name, its description and its result.

// A kind is one sort of action. Each field lists words.
type kind struct {
	// claims are the verbs with which a reply says that it is done.
	claims string
	// verbs name the action wherever they stand. things do so only for want of a verb: cancel_order places no order.
	verbs, things string
}

// anyWrite is the kind of a verb that says only that something was changed.
var anyWrite = kind{
	claims: "created updated changed saved submitted added applied raised opened placed processed issued",
}

var kinds = []kind{
	{"refunded reimbursed credited", "refund reimburse reimbursement credit", ""},
	{"cancelled canceled", "cancel cancellation void", ""},
	{"deleted removed", "delete deletion remove erase clear cancel unsubscribe", ""},
	{"unsubscribed", "unsubscribe", "subscription newsletter"},
	{"booked reserved scheduled", "book reserve schedule reschedule",
		"booking reservation appointment meeting event reminder job"},
	{"rescheduled", "reschedule move", "booking reservation appointment meeting event"},
	{"ordered", "buy purchase checkout reorder", "order"},
	{"charged paid", "charge pay checkout", "payment"},
	{"sent emailed notified posted forwarded", "send resend notify post forward invite escalate",
		"email mail message sms slack notification ticket"},
	{"escalated transferred", "escalate escalation transfer handoff handover", "ticket human"},
	{"merged", "merge", ""},
	{"closed", "close resolve cancel", "status"},
}

const (
	// askingWords in a tool's name say that it only looks, as refund_status does, unless changingWords say otherwise.
	askingWords = `get list find search lookup look read query retrieve fetch check view show track calculate estimate
		quote preview status policy eligibility availability history details info`
	changingWords = "create update set change add save submit and or"
	// requestWords in a sentence say that an action was only asked for: "I have raised a refund request".
	requestWords = "request ticket case note"
)

const adverbs = `(?: just| now| already| also| successfully| gone ahead and)* `

// claimVerbs returns the verbs of every kind, as a pattern.
func claimVerbs() string {
	all := strings.Fields(anyWrite.claims)
	for _, k := range kinds {
		all = append(all, strings.Fields(k.claims)...)
	}
	return strings.Join(all, "|")
}

var (
	// action matches a claim. Its groups are the speaker, if it is the agent, and the verb.
	action = text.Pattern(`(?i)\b(?:((?:I|we)(?:['’]ve| have)?)|` +
		`(?:has|have|['’]s) (?:now )?been|is now|successfully)` + adverbs + `(` + claimVerbs() + `)\b`)
	// state matches a claim in the simple passive, with the same groups. Other verbs more often tell of a rule.
	state = text.Pattern(`(?i)^()your(?: \S+){1,3} (?:is|was)` + adverbs + `(refunded|cancell?ed|booked|deleted)\b`)
	// further matches a second verb of the same subject.
	further = text.Pattern(`(?i) and` + adverbs + `(` + claimVerbs() + `)\b`)
	// leadingVerb matches where a description says what its tool does, as "Adds a note on a refund" does not refund.
	leadingVerb = text.Pattern(`(?i)(?:\b(?:and|or|then|(?:use|call)[a-z ]{0,12} to) |^\W*)` +
		`(?:(?:issue|process|give|make|create)s? (?:(?:an?|the|full|partial) )*)?\w+`)
	// unreal matches the start of a clause that denies or only supposes what follows.
	unreal = text.Pattern(`(?i)\b(?:no|nothing|not|once|if|when|after|until|unless|whether)\b[^,;:—–-]*$`)
)

// A claimedAction is what a reply says has been done.
type claimedAction struct {
	words string
	kind  kind
	// own says that the agent claims to have done it. Otherwise it may only pass on what a tool found.
	own bool
}

func actionsIn(sentence string) (all []claimedAction) {
	if strings.HasSuffix(sentence, "?") {
		return nil
	}
	found := action().FindAllStringSubmatchIndex(sentence, maxActions)
	if found == nil {
		found = state().FindAllStringSubmatchIndex(sentence, 1)
	}
	for i, at := range found {
		own, end := at[3] > at[2], len(sentence)
		if !own && unreal().MatchString(sentence[:at[0]]) {
			continue
		} else if i+1 < len(found) {
			end = found[i+1][0]
		}
		add := func(words, verb string) {
			k := kindOfClaim(strings.ToLower(verb), sentence)
			all = append(all, claimedAction{strings.TrimSpace(words), k, own})
		}
		add(sentence[at[0]:at[1]], sentence[at[4]:at[5]])
		for _, more := range further().FindAllStringSubmatch(sentence[at[1]:end], maxActions) {
			add(more[0], more[1])
		}
	}
	return all
}

// maxActions bounds the claims that are read in one sentence, so that the time stays linear in its length.
const maxActions = 8

// kindOfClaim goes by the verb, or else by what it is said of, as in "I have issued a refund".
func kindOfClaim(verb, sentence string) kind {
	if i := slices.IndexFunc(kinds, func(k kind) bool { return text.Listed(k.claims, verb) }); i >= 0 {
		return kinds[i]
	}
	words := discovery.Words(sentence)
	if !text.Listed("created placed processed issued applied", verb) || hasWord(words, requestWords) {
		return anyWrite
	}
	for _, word := range words {
		if i := slices.IndexFunc(kinds, func(k kind) bool { return text.Listed(k.verbs, word) }); i >= 0 {
			return kinds[i]
		}
	}
	if i := slices.IndexFunc(kinds, func(k kind) bool { return hasWord(words, k.things) }); i >= 0 && verb == "placed" {
		return kinds[i]
	}
	return anyWrite
}

// hasWord reports whether one of the words is listed, as it is or with an s.
func hasWord(words []string, list string) bool {
	return slices.ContainsFunc(words, func(word string) bool {
		return text.Listed(list, word) || text.Listed(list, strings.TrimSuffix(word, "s"))
	})
}

// actions holds what the calls of a conversation have done so far.
type actions struct {
	model *discovery.Model
	// done goes by the latest turn that tried a kind: an earlier success does not back what has just failed.
	done map[kind]bool
	// reported holds what any result tells of, such as a lookup's status of refunded.
	reported map[kind]bool
}

func newActions(model *discovery.Model) actions {
	return actions{model, map[kind]bool{}, map[kind]bool{}}
}

func (a actions) back(c claimedAction) bool { return a.done[c.kind] || !c.own && a.reported[c.kind] }

func (a actions) learn(calls []store.ToolCall) {
	failed := map[string][]kind{} // by the tool, unless a later call of it succeeded
	for _, call := range calls {
		if call.Error != "" || call.NoResult {
			failed[call.Tool] = a.kindsOf(call.Tool)
			continue
		}
		delete(failed, call.Tool)
		own, result := a.kindsOf(call.Tool), affirmed(gjson.Parse(call.Output))
		for _, k := range own {
			a.done[k] = true
		}
		for _, k := range kindsWhere(func(k kind) bool { return hasWord(result, k.claims) }) {
			a.reported[k], a.done[k] = true, a.done[k] || own != nil
		}
	}
	for _, undone := range failed {
		for _, k := range undone {
			a.done[k] = false
		}
	}
}

// kindsOf returns what a tool is for, or nil if it only looks.
func (a actions) kindsOf(name string) []kind {
	words := discovery.Words(name)
	named := kindsWhere(func(k kind) bool { return hasWord(words, k.verbs) })
	switch {
	case hasWord(words, askingWords) && !hasWord(words, changingWords), len(named) == 0 && !a.model.MayWrite(name):
		return nil
	case len(named) == 0 && !hasWord(words, "note comment"):
		named = kindsWhere(func(k kind) bool { return hasWord(words, k.things) })
	}
	tool, _ := a.model.Tool(name)
	purpose := discovery.Words(strings.Join(leadingVerb().FindAllString(tool.Description, -1), " "))
	return slices.Concat(named, kindsWhere(func(k kind) bool { return hasWord(purpose, k.verbs) }), []kind{anyWrite})
}

func kindsWhere(fits func(kind) bool) []kind {
	return slices.DeleteFunc(slices.Clone(kinds), func(k kind) bool { return !fits(k) })
}

var denial = text.Pattern(`(?i)\b(?:not?|never|cannot|be)\b|n['’]t\b`)

// affirmed returns the words of a result's texts, and of its keys that have a value, but for those that it denies.
func affirmed(value gjson.Result) (words []string) {
	if value.Type != gjson.JSON {
		if said := value.String(); !denial().MatchString(strings.ReplaceAll(said, "_", " ")) {
			return discovery.Words(said)
		}
		return nil
	}
	for key, item := range value.ForEach {
		if item.Type == gjson.True || item.Num != 0 || item.Str != "" {
			words = append(words, discovery.Words(key.Str)...)
		}
		words = append(words, affirmed(item)...)
	}
	return words
}
