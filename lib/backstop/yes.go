package backstop

import (
	"slices"
	"strings"

	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/toolcall"
)

// A Yes is what a dialog named, once a person has agreed to it.
type Yes struct {
	// AnyVerb is set when the dialog could name nothing, and said that any production verb may run.
	AnyVerb bool           `json:"anyVerb,omitempty"`
	Runs    []toolcall.Run `json:"runs,omitempty"`
}

func yesTo(record toolcall.Record) Yes {
	unasked := func(run toolcall.Run) bool { return run.Rule == "" }
	return Yes{record.AnyVerb, slices.DeleteFunc(slices.Clone(record.Runs), unasked)}
}

// Covers reports whether the yes is for a real run.
func (y Yes) Covers(run toolcall.Run) bool {
	return y.AnyVerb || slices.ContainsFunc(y.Runs, func(named toolcall.Run) bool { return Names(named, run) })
}

// VersionVaries reports whether the dialog named a run, but not with the version that it has now.
func (y Yes) VersionVaries(run toolcall.Run) bool {
	isNamed := false
	for _, named := range y.Runs {
		version := named.Version
		if named.Version.Unknown = true; !Names(named, run) {
			continue
		}
		if version == run.Version {
			return false
		}
		isNamed = true
	}
	return isNamed
}

// Names reports whether a real run is the one that a dialog named. What the dialog
// showed as only known at run time may be anything.
func Names(named, run toolcall.Run) bool {
	if named.Certain && !sameFolder(named.Dir, run.Dir) {
		return false
	}
	if !named.Known {
		isLonger := named.Open && strings.HasPrefix(run.Verb+" ", strings.TrimLeft(named.Verb+" ", " "))
		return isLonger || !run.Known && named.Verb == run.Verb && named.Name == run.Name
	}
	fits := func(shown, actual toolcall.Value) bool {
		return shown == actual || shown.Unknown || named.Open && shown.Text == ""
	}
	return run.Known && named.Verb == run.Verb && (named.With == run.With || named.Open) &&
		(named.Kind == run.Kind || named.Kind == "" || named.With != run.With) &&
		fits(named.Name, run.Name) && fits(named.Version, run.Version)
}

func sameFolder(a, b string) bool {
	realA, errA := host.Resolve(a)
	realB, errB := host.Resolve(b)
	return errA == nil && errB == nil && realA == realB
}
