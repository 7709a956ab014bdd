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

	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/project"
)

const (
	recordVersion = 1
	// maxNotes is how many a record remembers of each of its lists.
	maxNotes = 500
)

// A record is the file of notes on one agent. All checkouts of a project share it.
type record struct{ host.Stored[notes] }

func recordOf(stateDir, apiURL, agentID string) record {
	sum := sha256.Sum256([]byte(apiURL + "\n" + agentID))
	path := filepath.Join(stateDir, "deploys", fmt.Sprintf("%x.json", sum[:12]))
	return record{host.Stored[notes]{Path: path, Version: recordVersion}}
}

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
}

// A build ties a pushed version to the code that it was made from.
type build struct {
	Target
	Fingerprint string `json:"fingerprint"`
}

// A localVersion is one that a folder has had. lua.skill.yaml forgets it: a push sets
// all other versions there back to the live ones, and a promote brings none forward.
type localVersion struct {
	Target
	Dir string `json:"dir"`
}

func (r record) read() (notes, error) {
	n, err := r.Load()
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return n, err
}

func (r record) update(ctx context.Context, change func(*notes)) error {
	return r.Update(ctx, func(n *notes) {
		change(n)
		n.Releases, n.Builds, n.Local = bounded(n.Releases), bounded(n.Builds), bounded(n.Local)
	})
}

func bounded[T any](list []T) []T { return list[max(len(list)-maxNotes, 0):] }

// noteLocal notes that a folder has these versions.
func (r record) noteLocal(ctx context.Context, dir string, versions ...Target) error {
	return r.update(ctx, func(n *notes) {
		for _, t := range versions {
			entry := localVersion{t, dir}
			n.Local = append(slices.DeleteFunc(n.Local, func(other localVersion) bool { return other == entry }), entry)
		}
	})
}

// note adds the releases that change something.
func (r record) note(ctx context.Context, s stage, at time.Time, releases []Release) error {
	return r.update(ctx, func(n *notes) {
		for _, release := range releases {
			if release.From != release.To {
				n.Releases = append(n.Releases, noted{release, s, at})
			}
		}
	})
}

// markSeen notes that releases are live, and when their command began, if that is known.
func (r record) markSeen(ctx context.Context, releases []Release, began time.Time) error {
	return r.update(ctx, func(n *notes) {
		for i, note := range slices.Backward(n.Releases) {
			isNoted := func(release Release) bool { return release.Change == note.Change }
			if slices.ContainsFunc(releases, isNoted) {
				n.Releases[i].Stage, n.Releases[i].At = seen, cmp.Or(began, note.At)
				releases = slices.DeleteFunc(slices.Clone(releases), isNoted)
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

// fingerprint returns what a pushed version was built from, or "" if it was not pushed by Prepare.
func (n notes) fingerprint(kind project.Kind, name, version string) string {
	for _, b := range slices.Backward(n.Builds) {
		if b.Target == (Target{kind, name, version}) {
			return b.Fingerprint
		}
	}
	return ""
}
