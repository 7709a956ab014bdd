package deploy

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"time"

	"lua-agent-builder/lib/fault"
	"lua-agent-builder/lib/host"
)

const (
	recordVersion = 1
	// maxNotes is how many a record remembers of each of its lists.
	maxNotes = 500
	// maxOutlines is how many of the newest builds keep their outline, which is most of a record's size.
	maxOutlines = 150
)

// A record is the file of notes on one agent. All checkouts of a project share it.
// A release or a rollback never depends on it: where it cannot be read or written,
// the notes last for one command, and problem says why.
type record struct {
	notes
	file    host.Stored[notes]
	problem error
}

func openRecord(stateDir, apiURL, agentID string) *record {
	sum := sha256.Sum256([]byte(apiURL + "\n" + agentID))
	path := filepath.Join(stateDir, "deploys", fmt.Sprintf("%x.json", sum[:12]))
	r := &record{file: host.Stored[notes]{Path: path, Version: recordVersion}}
	r.load()
	return r
}

func (r *record) load() {
	if !filepath.IsAbs(r.file.Path) { // without a home, it would be a file of the project's
		r.problem = fault.New(fault.NoHome, "the environment names no home folder").Try("Set HOME or XDG_STATE_HOME.")
		return
	}
	if r.notes, r.problem = r.file.Load(); errors.Is(r.problem, fs.ErrNotExist) {
		r.problem = nil
	}
}

// update changes the notes, both here and in the file.
func (r *record) update(ctx context.Context, change func(*notes)) {
	change(&r.notes)
	r.problem = cmp.Or(r.problem, r.file.Update(ctx, func(n *notes) {
		change(n)
		n.Releases, n.Builds, n.Local = bounded(n.Releases), bounded(n.Builds), bounded(n.Local)
		for i := range n.Builds[:max(len(n.Builds)-maxOutlines, 0)] {
			n.Builds[i].Outline = nil
		}
	}))
}

// warnings says so if the record could not be used.
func (r *record) warnings() []string {
	if r.problem == nil {
		return nil
	}
	return []string{"The record of releases cannot be used, so a later rollback may have to guess: " +
		r.problem.Error()}
}

func bounded[T any](list []T) []T { return list[max(len(list)-maxNotes, 0):] }

// notes are a record's content, oldest first.
type notes struct {
	Releases []noted        `json:"releases"`
	Builds   []build        `json:"builds"`
	Local    []localVersion `json:"held"`
}

// A stage is how far a release was known to have got.
type stage string

const (
	offered   stage = "offered"   // printed as a way back, which may never be taken
	intended  stage = "intended"  // prepared, or shown in the gate's dialog
	attempted stage = "attempted" // its command ran, and it was not live afterwards
	seen      stage = "seen"      // a check found it live
)

type noted struct {
	Release
	Stage stage     `json:"stage"`
	At    time.Time `json:"at"`
	// Check is how its last check came out, if it had one.
	Check Result `json:"check,omitempty"`
}

// A localVersion is one that was staged from a folder, and so is no one else's work there.
type localVersion struct {
	Target
	Dir string `json:"dir"`
}

// note adds the releases that change something.
func (r *record) note(ctx context.Context, s stage, at time.Time, releases []Release) {
	if len(changesOf(releases)) == 0 {
		return
	}
	r.update(ctx, func(n *notes) {
		for _, release := range releases {
			if release.From != release.To {
				n.Releases = append(n.Releases, noted{Release: release, Stage: s, At: at})
			}
		}
	})
}

// markSeen notes that releases are live, how their check came out, and when their command began, if that is known.
func (r *record) markSeen(ctx context.Context, releases []Release, check Result, began time.Time) {
	r.update(ctx, func(n *notes) {
		left := slices.Clone(releases)
		for i, note := range slices.Backward(n.Releases) {
			isNoted := func(release Release) bool { return release.Change == note.Change }
			if slices.ContainsFunc(left, isNoted) {
				n.Releases[i] = noted{note.Release, seen, cmp.Or(began, note.At), check}
				left = slices.DeleteFunc(left, isNoted)
			}
		}
	})
}

// last returns the newest release that a condition holds for.
func (n notes) last(matches func(noted) bool) (noted, bool) {
	for _, release := range slices.Backward(n.Releases) {
		if matches(release) {
			return release, true
		}
	}
	return noted{}, false
}

// leadingTo returns the newest release that would leave a thing at a version.
func (n notes) leadingTo(t Target) (noted, bool) {
	return n.last(func(r noted) bool {
		return slices.ContainsFunc(r.changes(), func(c Change) bool { return c.forward() == t })
	})
}

// build returns what a pushed version was made from, if that was noted.
func (n notes) build(t Target) (build, bool) {
	for _, b := range slices.Backward(n.Builds) {
		if b.Target == t {
			return b, true
		}
	}
	return build{Target: t}, false
}
