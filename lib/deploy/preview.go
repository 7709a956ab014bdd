package deploy

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"lua-agent-builder/lib/fault"
	"lua-agent-builder/lib/platform"
	"lua-agent-builder/lib/platform/exchange"
	"lua-agent-builder/lib/project"
)

// maxPreviewed keeps a dialog readable.
const maxPreviewed = 25

// Preview says, in the platform's own words, what the targets of one command
// would change. It notes what is live now, which a rollback will need.
func (a *Agent) Preview(ctx context.Context, targets []Target) (string, error) {
	var identity Identity
	found := make([]platform.Reading[[]Release], len(targets))
	var lookups sync.WaitGroup
	lookups.Go(func() { identity = a.Identify(ctx) })
	for i, t := range targets {
		lookups.Go(func() { found[i].Value, found[i].Err = a.resolve(ctx, t) })
	}
	lookups.Wait()

	var rows []string
	var releases []Release
	for i, t := range targets {
		switch err := found[i].Err; {
		case errors.Is(err, errNoSuchVersion), errors.Is(err, errUnlisted):
			rows = append(rows, err.Error())
		case fault.CodeOf(err) == exchange.NotFound:
			rows = append(rows, fmt.Sprintf("the platform has no such %s on this agent", t.Kind))
		case err != nil:
			return "", err
		default:
			rows = append(rows, previewRows(t, found[i].Value)...)
			releases = append(releases, found[i].Value...)
		}
	}
	if extra := len(rows) - maxPreviewed; extra > 1 {
		rows = append(rows[:maxPreviewed], fmt.Sprintf("and %d more changes", extra))
	}
	if err := a.record.note(ctx, intended, time.Now(), releases); err != nil {
		rows = append(rows, "(what is live now could not be recorded: "+err.Error()+")")
	}
	return strings.Join(append([]string{"Agent: " + identity.String()}, rows...), "\n  "), nil
}

func previewRows(t Target, releases []Release) []string {
	var rows []string
	if t.Name == "" && t.Kind != All && t.Kind != project.WebApp && len(releases) > 1 {
		rows = append(rows, "the command names none, so it may be any of:")
	}
	for _, r := range releases {
		rows = append(rows, r.String())
		for _, c := range r.Carries {
			rows = append(rows, "  "+c.String())
		}
	}
	return rows
}
