package deploy

import (
	"cmp"
	"slices"
	"strings"

	"lua-agent-builder/lib/project"
)

// A Change is one thing that moves from one version to another, or is switched
// on or off. An empty version means that it is not live.
type Change struct {
	Kind project.Kind `json:"kind"`
	Name string       `json:"name,omitempty"`
	From string       `json:"from"`
	To   string       `json:"to"`
}

// isSwitch reports whether the change turns something on or off, and names no version.
func (c Change) isSwitch() bool { return isSwitch(cmp.Or(c.To, c.From)) }

func isSwitch(version string) bool { return version == Enabled || version == Disabled }

// same reports whether two changes are to the same version, or the same switch.
func (c Change) same(other Change) bool {
	return c.Kind == other.Kind && c.Name == other.Name && c.isSwitch() == other.isSwitch()
}

func (c Change) reversed() Change { return Change{c.Kind, c.Name, c.To, c.From} }

func (c Change) forward() Target { return Target{c.Kind, c.Name, c.To} }

// backward undoes a first release by switching the primitive off.
func (c Change) backward() Target { return Target{c.Kind, c.Name, cmp.Or(c.From, Disabled)} }

// goesBack reports a change to an earlier version, or out of service.
func (c Change) goesBack() bool { return c.To == Disabled || isBehind(c.To, c.From) }

// A Release is what one command does.
type Release struct {
	Change
	// Carries lists what an agent version changes.
	Carries []Change `json:"carries,omitempty"`
}

func (r Release) changes() []Change { return append([]Change{r.Change}, r.Carries...) }

func (r Release) isPromote() bool { return r.Kind == AgentVersion && r.From != r.To }

func changesOf(releases []Release) (changes []Change) {
	for _, r := range releases {
		changes = append(changes, r.changes()...)
	}
	return slices.DeleteFunc(changes, func(c Change) bool { return c.From == c.To })
}

// net returns what the commands of one line come to. Deploys beside a promote
// join what it carries, and what ends where it began is dropped.
func net(releases []Release) []Release {
	first := slices.IndexFunc(releases, Release.isPromote)
	if first < 0 {
		return releases
	}
	whole := Release{Change: releases[first].Change}
	var switches []Release
	for _, r := range releases {
		if r.isSwitch() {
			switches = append(switches, r)
			continue
		}
		for _, c := range r.changes() {
			if i := slices.IndexFunc(whole.Carries, c.same); i >= 0 {
				whole.Carries[i].To = c.To
			} else if c.Kind == AgentVersion {
				whole.To = c.To
			} else {
				whole.Carries = append(whole.Carries, c)
			}
		}
	}
	whole.Carries = slices.DeleteFunc(whole.Carries, func(c Change) bool { return c.From == c.To })
	return append([]Release{whole}, switches...)
}

// oneLine joins the commands of the releases that change something, so that they take one dialog.
func oneLine(releases []Release) string {
	var commands []string
	for _, r := range releases {
		if r.From != r.To {
			commands = append(commands, r.forward().line())
		}
	}
	return strings.Join(commands, " && ")
}
