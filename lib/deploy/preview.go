package deploy

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

// previewLines leaves one of the dialog's twelve lines for the gate's own sentence.
const previewLines = 11

// Preview says, in the platform's own words, what the targets of one command would
// change, and adds the gist of the review. It notes what is live now, which a rollback will need.
func (a *Agent) Preview(ctx context.Context, targets []Target) (string, error) {
	now := a.readFor(ctx, targets)
	var rows []string
	var releases []Release
	for _, t := range targets {
		switch found, err := a.resolve(ctx, now.after(changesOf(releases)...), t); {
		case errors.Is(err, errNoSuchVersion):
			rows = append(rows, err.Error())
		case isMissing(err):
			rows = append(rows, fmt.Sprintf("the platform has no such %s on this agent", t.Kind))
		case err != nil:
			return "", err
		default:
			if t.Name == "" && t.Kind != All && len(found) > 1 {
				rows = append(rows, "the command names none, so it may be any of:")
			}
			releases = append(releases, found...)
		}
	}
	releases = net(releases)
	for _, r := range releases {
		rows = append(rows, r.String())
		for _, c := range r.Carries {
			rows = append(rows, "  "+c.String())
		}
	}
	for _, on := range now.after(changesOf(releases)...).switchedOff(releases) {
		rows = append(rows, on.label()+" stays switched off")
	}
	a.record.note(ctx, intended, time.Now(), releases)
	// The gist uses only what is already known, and whatever time is left.
	s, _ := a.newSurvey(ctx)
	s.now = now
	reviewed := s.review(ctx, changesOf(releases))
	room := previewLines - 1 - len(a.record.warnings())
	// The gist keeps one line, and no change goes unnamed before all that fit on the last row.
	if most := room - len(reviewed.Gist(1)); len(rows) > most {
		rest := strings.Join(rows[most-1:], ";")
		rows = append(rows[:most-1], printable(fmt.Sprintf("and %d more: %s", len(rows)-most+1, rest)))
	}
	gist := reviewed.Gist(room - len(rows))
	lines := slices.Concat([]string{"Agent: " + a.identity(now).String()}, rows, gist, a.record.warnings())
	return strings.Join(lines, "\n  "), nil
}
