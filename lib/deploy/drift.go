package deploy

import (
	"context"
	"fmt"
	"slices"

	"golang.org/x/mod/semver"

	"lua-agent-builder/lib/fault"
	"lua-agent-builder/lib/project"
)

// checkDrift refuses a project that production has moved past. A kind that the
// credential may not read gives a note, unless it is among those being released.
//
// Every push rewrites lua.skill.yaml from the platform, so that file says nothing of
// what the project holds. Its committed text and the compiled manifest do.
func (s *survey) checkDrift(ctx context.Context, releasing []project.Kind) (notes []string, err error) {
	committed := s.project
	if configs := s.configs(ctx); len(configs) > 0 {
		committed = configs[0].Project
	}
	var behind, orphans []string
	for _, p := range s.current.releasable() {
		live := s.liveTarget(p.Kind, p.Name)
		own, _ := committed.Primitive(p.Kind, p.Name)
		switch _, err := s.now.deployment(p.Kind, s.remoteName(s.now, p.Kind, p.Name)); {
		case err != nil && slices.Contains(releasing, p.Kind):
			return nil, err
		case err != nil:
			notes = append(notes, fmt.Sprintf("The %s could not be compared with production: %v", live.label(), err))
		case isBehind(own.Version, live.Version) && !s.isOwn(ctx, live):
			behind = append(behind, printable(fmt.Sprintf("%s is %s here and %s live", live.label(), own.Version,
				live.Version)))
		}
	}
	for _, kind := range []project.Kind{project.Preprocessor, project.Postprocessor} {
		if err := s.now.Primitives[kind].Err; err != nil && !isMissing(err) {
			notes = append(notes, fmt.Sprintf("Production's %ss could not be read: %v", kind, err))
		}
		for _, d := range s.now.Primitives[kind].Value {
			off := Target{kind, d.Name, Disabled}
			if _, known := s.current.build(kind, d.Name); !known && d.Enabled && !d.Dynamic {
				orphans = append(orphans, fmt.Sprintf("%s (`%s`)", off.label(), printable(off.line())))
			}
		}
	}
	switch {
	case len(behind) > 0:
		err = fault.New(Drift, "the project is behind production (%s), so a release could undo someone's work",
			abridge(behind)).
			Try("Pull their commit or run `lua sync --pull`, then prepare again. " +
				"If the project already has that work, commit lua.skill.yaml with the live version in it.")
	case len(orphans) > 0:
		err = fault.New(Drift, "production passes every message through code that is not in this project: %s",
			abridge(orphans)).
			Try("Bring it into the project or deactivate it, then prepare again.")
	}
	return notes, err
}

// isOwn reports whether a version is proven to be this checkout's work: it was staged
// from this folder, or built from a commit in its history, or has the code that is here now.
func (s *survey) isOwn(ctx context.Context, t Target) bool {
	noted, _ := s.record.build(t)
	return slices.Contains(s.record.Local, localVersion{t, s.project.Dir}) ||
		!noted.Assumed && s.repository.contains(ctx, noted.Commit) ||
		s.repository.contains(ctx, s.now.stampedCommit(t)) || s.wasPrepared(ctx, t) || s.compare(ctx, t) == sameCode
}

// isOriginal reports whether a version is the first that the committed lua.skill.yaml
// ever listed. Any later one may have been taken over from the platform by a push.
func (s *survey) isOriginal(ctx context.Context, t Target) bool {
	for _, config := range slices.Backward(s.configs(ctx)) {
		if p, listed := config.Primitive(t.Kind, t.Name); listed {
			return p.Version == t.Version
		}
	}
	return false
}

// isBehind compares two versions, each of which may be a plain number.
func isBehind(version, other string) bool {
	return semver.IsValid("v"+version) && semver.Compare("v"+version, "v"+other) < 0
}
