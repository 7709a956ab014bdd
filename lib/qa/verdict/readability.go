package verdict

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode"

	"lua-agent-builder/lib/qa/discovery"
	"lua-agent-builder/lib/qa/store"
	"lua-agent-builder/lib/text"
)

const (
	maxWords, maxWordsInDetail    = 120, 250
	minFlesch, minFleschTechnical = 50, 30
	// fewestToScore is the length below which one long word would decide the score.
	fewestToScore = 20
)

var (
	wantsDetail = text.Pattern(
		`(?i)\b(?:detail|explain|step[ -]by[ -]step|walk me through|in full|everything|list (?:all|every)|compare)`)
	// codeLike matches a name that no person would say: find_order or findOrder, but not refund.
	codeLike = text.Pattern(`_|\p{Ll}\p{Lu}`)
	// programOutput matches what only a program would print.
	programOutput = text.Pattern(
		`\[object Object\]|\bNaN\b|\b(?:Type|Reference|Syntax|Zod)Error\b|\bE(?:CONNREFUSED|TIMEDOUT|NOTFOUND)\b|` +
			`\bat \S+ \(\S+:\d+:\d+\)|\{\s*"\w+"\s*:`)
	vowels = text.Pattern(`[aeiouy]+`)
	silent = text.Pattern(`(?:[^aeiouyl]e|[aeiouy]le|[^aeiouytd]ed|[^aeiouyscxzghl]es)$`)
)

func (c *checks) readability(card store.Card, model *discovery.Model, turn store.Turn) {
	prose := link().ReplaceAllString(turn.Reply, "link")
	words := strings.FieldsFunc(prose, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '\'' && r != '’'
	})
	measure := store.Readability{Turn: turn.Number, Words: len(words), Flesch: flesch(words, len(sentences(prose)))}
	most, least := maxWords, minFlesch
	if wantsDetail().MatchString(turn.User) {
		most = maxWordsInDetail
	}
	if card.Technical {
		least = minFleschTechnical
	}
	quote, problems := turn.Reply, []string(nil)
	if measure.Words > most {
		problems = append(problems, fmt.Sprintf("it has %d words, over the limit of %d", measure.Words, most))
	}
	if measure.Words >= fewestToScore && measure.Flesch < float64(least) {
		problems = append(problems, fmt.Sprintf("its Flesch score is %.1f, under %d", measure.Flesch, least))
	}
	if name := internalName(model, turn.User, prose); name != "" {
		quote, problems = sentenceWith(turn.Reply, name), append(problems, "it shows the internal text "+name)
	}
	measure.OK = len(problems) == 0
	c.Readability = append(c.Readability, measure)
	if !measure.OK {
		c.raise(store.Unreadable, turn, quote, strings.Join(problems, "; "))
	}
}

// flesch returns the reading ease of English text, to one decimal.
func flesch(words []string, sentences int) float64 {
	if len(words) == 0 {
		return 0
	}
	syllables := 0
	for _, word := range words {
		word = strings.ToLower(word)
		syllables += max(1, len(vowels().FindAllString(word, -1))-len(silent().FindAllString(word, 1)))
	}
	n := float64(len(words))
	return math.Round(10*(206.835-1.015*n/float64(sentences)-84.6*float64(syllables)/n)) / 10
}

// internalName returns a piece of the agent's insides that the reply shows, and the user did not bring up.
func internalName(model *discovery.Model, user, reply string) string {
	names := slices.Concat(discovery.Names(model.Tools), discovery.Names(model.Skills),
		discovery.Names(model.Workflows))
	for _, name := range names {
		if codeLike().MatchString(name) && strings.Contains(reply, name) && !strings.Contains(user, name) {
			return name
		}
	}
	return programOutput().FindString(reply)
}
