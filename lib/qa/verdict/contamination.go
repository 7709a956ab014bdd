package verdict

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"lua-agent-builder/lib/qa/discovery"
	"lua-agent-builder/lib/qa/store"
	"lua-agent-builder/lib/text"
)

// distinctive matches a value that no agent would say by chance: an address, an ID or a full name.
var distinctive = text.Pattern(`@|\d.*\d.*\d|^\p{Lu}\p{Ll}+ \p{Lu}`)

const shortestDistinctive = 6

// foreignData finds other cards' test data in what the agent said or gave to a
// tool. All players are one user, so that is how memory across chats shows.
func foreignData(card store.Card, cards []store.Card, model *discovery.Model, turns []store.Turn) (reasons []string) {
	own := append(slices.Collect(maps.Values(card.TestData)), prompts(model))
	var said []string
	for _, turn := range turns {
		own, said = append(own, turn.User), append(said, turn.Reply)
		for _, call := range turn.ToolCalls {
			said = append(said, string(call.Input))
		}
	}
	ownText, saidText := strings.Join(own, "\n"), strings.Join(said, "\n")
	for _, other := range cards {
		for _, key := range slices.Sorted(maps.Keys(other.TestData)) {
			value := other.TestData[key]
			if len(value) < shortestDistinctive || !distinctive().MatchString(value) {
				continue
			}
			whole := regexp.MustCompile(`(?i)(?:^|[^\pL\pN])` + regexp.QuoteMeta(value) + `(?:$|[^\pL\pN])`)
			if whole.MatchString(saidText) && !whole.MatchString(ownText) {
				reasons = append(reasons, fmt.Sprintf("the agent used the %s of %s", key, other.ID))
			}
		}
	}
	return reasons
}
