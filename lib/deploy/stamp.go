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

// longestStamp keeps an agent version's message short. A build that does not fit is unknown elsewhere.
const longestStamp = 400

// A stamp ends the message of an agent version that prepare made, and tells a teammate's
// machine what the platform does not. The version's commit alone proves nothing about
// a pin, which may be older than the commit.
type stamp struct {
	// after is the agent version that was live, or 0.
	after int
	// commit is what each of built, such as "skill greeter 1.0.1", was made from.
	commit string
	built  []string
}

func (s stamp) String() string {
	words := fmt.Sprintf(" [after v%d", s.after)
	separator := "; built from " + s.commit[:min(len(s.commit), 12)] + ": "
	for _, name := range s.built {
		if s.commit != "" && !strings.ContainsAny(name, ",[]") && len(words)+len(name) < longestStamp {
			words, separator = words+separator+name, ", "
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

func (t Target) stampName() string { return t.label() + " " + t.Version }

// stampedCommit returns the newest commit that a stamp gives as the code of a version, or "".
func (p production) stampedCommit(t Target) string {
	for _, v := range p.AgentVersions.Value {
		if s, _, _ := stampOf(v); slices.Contains(s.built, t.stampName()) {
			return s.commit
		}
	}
	return ""
}

// wasPrepared reports whether prepare pinned a version at a commit of this checkout's
// history. The version then passed the check for drift, even if no stamp had room for it.
func (s *survey) wasPrepared(ctx context.Context, t Target) bool {
	for _, v := range s.now.onceLive() {
		if _, _, stamped := stampOf(v); stamped && !v.CreatedAt.Before(s.now.created(t)) {
			held, _ := s.snapshot(ctx, v.Version) // one that cannot be read proves nothing
			if s.now.pinned(held, t.Kind, t.Name) == t.Version && s.repository.contains(ctx, v.CommitHash) {
				return true
			}
		}
	}
	return false
}
