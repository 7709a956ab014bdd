package qa

import (
	"bytes"
	"fmt"
	"strings"

	"lua-agent-builder/lib/qa/store"
)

// transcript writes a conversation as Markdown. What was said is indented as
// code, so that none of it becomes markup or passes for another speaker.
func transcript(attempt store.Attempt, turns []store.Turn) []byte {
	var page bytes.Buffer
	indent := strings.NewReplacer("\r\n", "\n    ", "\r", "\n    ", "\n", "\n    ")
	quote := func(label, text string) {
		if text != "" {
			fmt.Fprintf(&page, "\n%s:\n\n    %s\n", label, indent.Replace(text))
		}
	}
	fmt.Fprintf(&page, "# %s\n", attempt)
	for _, turn := range turns {
		fmt.Fprintf(&page, "\n## Turn %d\n", turn.Number)
		quote("User", turn.User)
		for _, call := range turn.ToolCalls {
			quote("Tool",
				strings.TrimSpace(fmt.Sprintf("%s %s\n%s\n%s", call.Tool, call.Input, call.Output, call.Error)))
		}
		quote(fmt.Sprintf("Agent, after %d ms", turn.LatencyMS), turn.Reply)
		quote("No reply", turn.Error)
	}
	return page.Bytes()
}
