package deploy

import (
	"context"
	"slices"
)

// wayBack returns the commands that undo releases which are live in now, and the
// changes that no command undoes.
//
// A promote is undone by promoting the agent version before it only if that
// restores exactly what was live. It does not after a skill's direct deploy or
// rollback, and then each piece is deployed alone.
func (a *Agent) wayBack(ctx context.Context, now production, done []Release) (back []Release, lost []Change, _ error) {
	var targets []Target
	for _, r := range done {
		pieces := r.Carries
		if r.Kind != AgentVersion {
			pieces = []Change{r.Change}
		}
		if r.isPromote() && r.From != "" {
			var reversed []Change
			for _, c := range r.changes() {
				reversed = append(reversed, c.reversed())
			}
			strays, err := a.carried(ctx, now.after(reversed...), number(r.From))
			if err != nil {
				return nil, nil, err
			}
			cannot := func(c Change) bool { return !a.canUndo(ctx, c) }
			if len(strays) == 0 || len(pieces) == 0 || slices.ContainsFunc(pieces, cannot) {
				targets, pieces = append(targets, r.backward()), strays
			}
		}
		for _, c := range pieces {
			if c.From != c.To && a.canUndo(ctx, c) {
				targets = append(targets, c.backward())
			} else if c.From != c.To {
				lost = append(lost, c)
			}
		}
	}
	back, err := a.resolveLine(ctx, now, targets...)
	return back, lost, err
}

// canUndo reports whether one command of the installed lua-cli undoes a change.
func (a *Agent) canUndo(ctx context.Context, c Change) bool {
	return c.From != unknown && a.canDeploy(ctx, c.backward())
}
