package verdict

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"lua-agent-builder/lib/qa/discovery"
	"lua-agent-builder/lib/qa/store"
	"lua-agent-builder/lib/text"
)

// Only a call of its kind backs a claimed action. A call's kinds are read from the English words of the
// tool's name and description, and of its result.

const (
	// In a tool's name, the first of these words says whether it only looks, as refund_status does, or acts.
	askingWords = `get list find search lookup look read query retrieve fetch check view show track calculate estimate
		validate quote preview status policy eligibility availability history details info`
	actingWords = "create make place update set change add save submit send cancel delete remove"
)

var (
	// messenger matches the name of a tool that only passes word on: create_refund_ticket refunds nothing.
	messenger = text.Pattern(`^(?:request|escalate|notify|log)\b|^(?:create|add|open|raise|submit|send) ` +
		`(?:\w+ )*(?:note|comment|ticket|case|request|e?mail|message|sms|notification)$`)
	// leadingVerb matches where a description says what its tool does, as "Adds a note on a refund" does not refund.
	leadingVerb = text.Pattern(`(?i)(?:\b(?:and|or|then|(?:use|call)[a-z ]{0,12} to) |^\W*)` +
		`(?:(?:issue|process|give|make|create)s? (?:(?:an?|the|full|partial) )*)?\w+`)
	// denial matches a text that denies something or states a rule, such as "Orders are refunded in a week".
	denial = text.Pattern(`(?i)\b(?:not?|never|cannot|be|are|if|once|when)\b|n['’]t\b`)
	// alreadyDone matches the one thing that a failure can report.
	alreadyDone = text.Pattern(`(?i)already[ _](?:been )?\w+`)
)

// actions holds what the calls of a conversation have done so far.
type actions struct {
	model *discovery.Model
	// done goes by the latest turn that tried a kind: an earlier success does not back what has just failed.
	// named does the same for the words of those tools' names.
	done  map[kind]bool
	named map[string]bool
	// reported holds the words of all results, such as a lookup's status of refunded.
	reported map[string]bool
}

func newActions(model *discovery.Model) actions {
	return actions{model, map[kind]bool{}, map[string]bool{}, map[string]bool{}}
}

func (a actions) back(c claimedAction) bool {
	anyOf := func(words []string, in map[string]bool) bool {
		return slices.ContainsFunc(words, func(word string) bool { return in[word] })
	}
	isGeneral, verbs := c.kind == anyWrite || c.kind == change, []string{c.verb}
	if !isGeneral {
		verbs = append(verbs, strings.Fields(c.kind.claims)...)
	}
	return a.done[c.kind] || isGeneral && anyOf(c.object, a.named) || !c.own && anyOf(verbs, a.reported)
}

func (a actions) learn(calls []store.ToolCall) {
	failed := map[string]store.ToolCall{} // by the tool, unless a later call of it succeeded
	for _, call := range calls {
		result := gjson.Parse(call.Output)
		said := affirmed(result)
		if call.Error != "" || call.NoResult || a.refused(call, result) {
			failed[call.Tool], said = call, discovery.Words(alreadyDone().FindString(call.Error+" "+call.Output))
		} else {
			delete(failed, call.Tool)
			a.record(call, said, true)
		}
		for _, word := range said {
			a.reported[word] = !text.Listed("created updated", word) // every record has those two dates
		}
	}
	for _, call := range failed {
		a.record(call, nil, false)
	}
}

// refused reports a call that says, without an error, that it did not act: {"status":"declined"}, {"refunded":false}.
func (a actions) refused(call store.ToolCall, result gjson.Result) bool {
	own, status := a.kindsOf(call, nil), strings.ToLower(result.Get("status").Str)
	if len(own) == 0 {
		return false
	}
	isFalse := func(verb string) bool { return result.Get(verb).Type == gjson.False }
	return text.Listed("failed declined rejected denied", status) ||
		slices.ContainsFunc(strings.Fields(own[0].claims), isFalse)
}

// record notes how a call ended, unless it only looks. said holds the words of its result.
func (a actions) record(call store.ToolCall, said []string, succeeded bool) {
	own := a.kindsOf(call, said)
	for _, k := range own {
		a.done[k] = succeeded
	}
	if own != nil {
		for _, word := range discovery.Words(call.Tool) {
			a.named[word] = succeeded
		}
	}
}

// kindsOf returns what a call is for, or nil if it only looks.
func (a actions) kindsOf(call store.ToolCall, said []string) []kind {
	name := discovery.Words(call.Tool)
	asks := func(word string) bool { return text.Listed(askingWords, word) }
	decisive := slices.IndexFunc(name, func(word string) bool { return asks(word) || text.Listed(actingWords, word) })
	if decisive >= 0 && asks(name[decisive]) && !hasWord(name, "and or") {
		return nil
	}
	// A tool such as manage_booking is told which action to take.
	told := discovery.Words(gjson.GetBytes(call.Input, "[action,operation,status]").Raw)
	own := kindsWhere(func(k kind) bool { return hasWord(name, k.verbs) || hasWord(told, k.verbs+" "+k.claims) })
	if len(own) == 0 {
		if decisive < 0 && !a.model.MayWrite(call.Tool) {
			return nil
		}
		own = kindsWhere(func(k kind) bool { return hasWord(name, k.things) })
	}
	tool, _ := a.model.Tool(call.Tool)
	purpose := purposeOf(tool.Description)
	own = append(own, kindsWhere(func(k kind) bool { return hasWord(purpose, k.verbs) || hasWord(said, k.claims) })...)
	if !messenger().MatchString(strings.Join(name, " ")) {
		return append(own, anyWrite, change)
	}
	status := discovery.Words(gjson.Get(call.Output, "status").Str)
	return append(kindsWhere(func(k kind) bool {
		isMessage := k == sending || k == escalation
		return hasWord(status, k.claims) || isMessage && (slices.Contains(own, k) || hasWord(name, k.things))
	}), anyWrite)
}

// purposeOf returns the words with which a description says what its tool does.
func purposeOf(description string) (words []string) {
	for _, sentence := range sentences(description) {
		affirming := denial().Split(sentence, 2)[0]
		words = append(words, discovery.Words(strings.Join(leadingVerb().FindAllString(affirming, -1), " "))...)
	}
	return words
}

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
