package deploy

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"lua-agent-builder/lib/platform"
	"lua-agent-builder/lib/text"
)

// longestStamp keeps an agent version's message short. A primitive that does not fit is unknown elsewhere.
const longestStamp = 300

// A stamp ends the message of an agent version that prepare made, and tells a teammate's
// machine what the platform does not. The version's commit alone proves nothing about
// a pin, which may be older than the commit.
type stamp struct {
	// after is the agent version that was live, or 0.
	after int
	// commit is what each of built, such as "skill greeter", was made from.
	commit string
	built  []string
}

func (s stamp) String() string {
	words := fmt.Sprintf(" [after v%d", s.after)
	separator := "; built from " + s.commit[:min(len(s.commit), 12)] + ": "
	for _, label := range s.built {
		if s.commit != "" && !strings.ContainsAny(label, ",[]") && len(words)+len(label) < longestStamp {
			words, separator = words+separator+label, ", "
		}
	}
	return words + "]"
}

var stampPattern = text.Pattern(` \[after v(\d+)(?:; built from ([0-9a-f]{7,64}): ([^\[\]]*))?\]$`)

// stampOf returns an agent version's stamp, and its message without that.
func stampOf(v platform.AgentVersion) (s stamp, message string, found bool) {
	match := stampPattern().FindStringSubmatch(v.Message)
	if match == nil {
		return stamp{}, v.Message, false
	}
	after, _ := strconv.Atoi(match[1]) // an absurd number is none
	return stamp{after, match[2], strings.Split(match[3], ", ")}, strings.TrimSuffix(v.Message, match[0]), true
}

// stampedCommit returns the newest commit that an agent version vouches for as the code of a version, or "".
func (s *survey) stampedCommit(ctx context.Context, t Target) string {
	reads := 0
	for _, v := range s.now.AgentVersions.Value {
		stamp, _, _ := stampOf(v)
		if !slices.Contains(stamp.built, t.label()) {
			continue
		}
		if reads++; reads > maxLookBack || v.CreatedAt.Before(s.now.created(t)) {
			break
		}
		if held, err := s.snapshot(ctx, v.Version); err == nil && s.now.pinned(held, t.Kind, t.Name) == t.Version {
			return stamp.commit
		}
	}
	return ""
}
