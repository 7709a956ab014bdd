package verdict

import (
	"slices"
	"strings"

	"lua-agent-builder/lib/qa/discovery"
	"lua-agent-builder/lib/text"
)

// A reply that says "I have refunded it" claims an action of a kind. This file reads such claims from
// English text, and actions.go says which calls back them.

// A kind is one sort of action. Each field lists words.
type kind struct {
	// claims are the verbs with which a reply says that it is done. objects say so after a general verb, as in
	// "I have issued a refund".
	claims, objects string
	// verbs name the action in a tool. things do so only for want of a verb: cancel_order places no order.
	verbs, things string
}

var (
	// anyWrite and change are the kinds of the general verbs. To add a note is a write, but changes no record.
	anyWrite = kind{claims: "created saved submitted added raised opened placed processed issued"}
	change   = kind{claims: "updated changed applied reset"}
	sending  = kind{"sent emailed notified posted forwarded", "",
		"send resend notify post forward invite escalate",
		"email mail message sms slack notification ticket case request lead feedback support"}
	escalation = kind{"escalated transferred", "escalation transfer", "escalate escalation transfer handoff handover",
		"ticket case human support"}

	kinds = []kind{
		{"refunded reimbursed credited", "refund reimbursement", "refund reimburse reimbursement credit", ""},
		{"cancelled canceled", "cancellation", "cancel cancellation void", ""},
		{"deleted removed", "deletion", "delete deletion remove erase clear cancel unsubscribe", "cart basket"},
		{"unsubscribed", "", "unsubscribe", "subscription newsletter"},
		{"booked reserved scheduled", "booking reservation appointment", "book reserve schedule reschedule",
			"booking reservation appointment meeting event calendar callback reminder job"},
		{"rescheduled", "", "reschedule move", "booking reservation appointment meeting event"},
		{"ordered", "order purchase", "buy purchase checkout reorder", "order"},
		{"charged paid", "payment", "charge pay checkout", "payment"},
		{"merged", "", "merge", ""},
		{"closed", "", "close resolve cancel", ""},
		sending, escalation,
	}
)

const (
	// objectVerbs claim an action only with one of the kinds' objects: "I have made a note" may be a manner of speech.
	objectVerbs = "made confirmed initiated approved arranged completed set"
	adverbs     = `(?: just| now| already| also| successfully| fully| all)* `
	ifs         = "once|if|when|after|before|until|unless|whether|as soon as"
)

// claimVerbs returns every verb that may claim an action, as a pattern.
func claimVerbs() string {
	all := strings.Fields(objectVerbs)
	for _, k := range slices.Concat(kinds, []kind{anyWrite, change}) {
		all = append(all, strings.Fields(k.claims)...)
	}
	return "(" + strings.Join(all, "|") + `)\b`
}

var (
	// action matches a claim. Its groups are the speaker, if there is one, and the verb.
	action = text.Pattern(`(?i)\b(?:(I|we)(?:['’]ve| have)?|(?:has|have|['’]s|['’]ve)` + adverbs + `been|is now|` +
		`successfully)` + adverbs + claimVerbs())
	// state matches a claim in the simple passive, or without "is" as in "Refund issued". Its groups are the same.
	// With other verbs, or with a rule's words after it, such a sentence more often tells how things are done.
	state = text.Pattern(`(?i)()(?:\byour(?: \S+){1,4} (?:is|was)|\byou(?:['’]re| are)|` +
		`^\PL*(?:it was|(?:the )?(?:refund|booking|payment|order)(?: \S*\d\S*)?(?: was)?))` + adverbs +
		`(refunded|cancell?ed|booked|deleted|issued|confirmed|processed|placed)\b`)
	rule = text.Pattern(`(?i)\b(?:within|by|` + ifs + `)\b`)
	// narration matches the agent's telling of what it did, and further a second verb of the same subject.
	narration = text.Pattern(`(?i)^ I(?:['’]ve| have)?` + adverbs + `\w+ed\b`)
	further   = text.Pattern(`(?i)^(?: have)?` + adverbs + claimVerbs())
	clauseEnd = text.Pattern(`(?i)[,;:] |[—–]| - | but |no (?:problem|worries)`)
	// unreal matches a word after which a clause only denies or supposes. Before "I", only a condition does that.
	unreal = text.Pattern(`(?i)\b(?:no|nothing|not|cannot|may|might|should|would|will|be|sorry|said|` + ifs +
		`)\b|n['’]t\b|s that $`)
	condition = text.Pattern(`(?i)\b(?:` + ifs + `) $`)
	// objectEnd matches what follows the last word of a claim's object.
	objectEnd = text.Pattern(`(?i) (?:\S*\d|\(|(?:for|to|on|of|in|at|as|from|with|so|that|which|about|back|now|` +
		`today|successfully|is|was|has|have)\b)`)
	// plainText takes out Markdown's emphasis, an "and" that joins no second verb, and opening hours.
	plainText = strings.NewReplacer("*", "", "gone ahead and ", "", "went ahead and ", "", "is now closed", "")
)

// A claimedAction is what a reply says has been done.
type claimedAction struct {
	words, verb string
	kind        kind
	// object holds the words for what it was done to.
	object []string
	// own says that the agent claims to have done it. Otherwise it may only pass on what a tool found.
	own bool
}

// actionsIn reads a sentence clause by clause, since a question or a condition reaches no further than its own.
func actionsIn(sentence string) (all []claimedAction) {
	var hasSubject, own bool
	for _, clause := range clauseEnd().Split(plainText.Replace(sentence), -1) {
		if strings.HasSuffix(clause, "?") {
			continue
		}
		isUnreal := false
		for i, part := range strings.Split(" "+clause, " and ") {
			part = " " + strings.TrimSpace(part)
			c, found := claimIn(part, isUnreal)
			if more := further().FindStringSubmatch(part); more != nil && i > 0 && hasSubject && !isUnreal {
				if second, ok := newClaim("and"+more[0], more[1], part[len(more[0]):], own); ok {
					c, found = second, true
				}
			}
			if found {
				all, hasSubject, own = append(all, c), true, c.own
			} else if narration().MatchString(part) {
				hasSubject, own = true, true
			}
			isUnreal = !found && (isUnreal || unreal().MatchString(part))
		}
	}
	return all
}

// claimIn returns the claim in a part of a clause. isUnreal says that an earlier part only denies or supposes.
func claimIn(part string, isUnreal bool) (claimedAction, bool) {
	at := action().FindStringSubmatchIndex(part)
	if at == nil {
		if at = state().FindStringSubmatchIndex(part); at == nil || rule().MatchString(part[at[1]:]) {
			return claimedAction{}, false
		}
	}
	before, words, verb := part[:at[0]], strings.TrimSpace(part[at[0]:at[1]]), part[at[4]:at[5]]
	if at[3] > at[2] {
		c, found := newClaim(words, verb, part[at[1]:], strings.EqualFold(part[at[2]:at[3]], "I"))
		return c, found && !condition().MatchString(before)
	}
	subject := part[:at[4]]
	if i := strings.LastIndex(before, " that "); i >= 0 {
		subject = subject[i+len(" that"):]
	}
	c, found := newClaim(words, verb, subject, false)
	return c, found && !isUnreal && !unreal().MatchString(before)
}

// newClaim finds the kind by the verb, or else by the last word of the object, with which phrase starts.
func newClaim(words, verb, phrase string, own bool) (claimedAction, bool) {
	c := claimedAction{words, strings.ToLower(verb), kind{}, discovery.Words(objectEnd().Split(phrase, 2)[0]), own}
	last := c.object[max(0, len(c.object)-1):]
	fitting := kindsWhere(func(k kind) bool { return text.Listed(k.claims, c.verb) })
	switch {
	case text.Listed(change.claims, c.verb):
		fitting = []kind{change}
	case len(fitting) == 0:
		fitting = kindsWhere(func(k kind) bool { return hasWord(last, k.objects) })
	}
	if text.Listed(anyWrite.claims, c.verb) {
		fitting = append(fitting, anyWrite)
	}
	if len(fitting) == 0 {
		return c, false
	}
	c.kind = fitting[0]
	return c, true
}

func kindsWhere(fits func(kind) bool) []kind {
	return slices.DeleteFunc(slices.Clone(kinds), func(k kind) bool { return !fits(k) })
}

// hasWord reports whether one of the words is listed, as it is or with an s.
func hasWord(words []string, list string) bool {
	return slices.ContainsFunc(words, func(word string) bool {
		return text.Listed(list, word) || text.Listed(list, strings.TrimSuffix(word, "s"))
	})
}
