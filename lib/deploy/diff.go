package deploy

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"lua-agent-builder/lib/deploy/review"
	"lua-agent-builder/lib/luaexec"
)

// A Comparison is the review of a release that is not staged.
type Comparison struct {
	Agent   Identity      `json:"agent"`
	Changes []Change      `json:"changes"`
	Review  review.Review `json:"review"`
	Notes   []string      `json:"notes"`
}

// Diff compares production with the project's files as they are, or with a version
// that the platform has. It stages nothing. The zero target is the whole project.
func (a *Agent) Diff(ctx context.Context, t Target) (Comparison, error) {
	s, err := a.compiledSurvey(ctx)
	if t.Kind = cmp.Or(t.Kind, All); err == nil {
		t, err = a.named(t)
	}
	if err != nil {
		return Comparison{}, err
	}
	result := Comparison{Agent: a.identity(s.now), Changes: []Change{}, Notes: s.driftNotes(ctx)}
	if t.Version != "" {
		releases, err := a.resolve(ctx, s.now, t)
		result.Changes = append(result.Changes, changesOf(releases)...)
		result.Review = s.review(ctx, result.Changes)
		return result, err
	}
	var uncompared []string
	for _, p := range s.current.releasable() {
		live := s.liveTarget(p.Kind, p.Name)
		_, err := s.now.deployment(p.Kind, p.Name)
		switch {
		case !t.isWhole() && (t.Kind != p.Kind || t.Name != p.Name):
		case err != nil || !luaexec.Stageable(p.Kind):
			uncompared = append(uncompared, "the "+live.label()+" is not compared with production")
		case s.compare(ctx, live) != sameCode:
			result.Changes = append(result.Changes, Change{p.Kind, p.Name, live.Version, unpushed})
		}
	}
	if t.isWhole() || t.Kind == Persona {
		if s.now.Persona.Err != nil {
			uncompared = append(uncompared, "the live persona could not be read")
		} else if s.personaIsAhead() {
			result.Changes = append(result.Changes, Change{Persona, "", s.now.live(Target{Kind: Persona}), unpushed})
		}
	}
	result.Review = s.review(ctx, result.Changes)
	result.Review.Unknown = append(result.Review.Unknown, uncompared...)
	return result, nil
}

// driftNotes is checkDrift for a command that only reports.
func (s *survey) driftNotes(ctx context.Context) []string {
	notes, err := s.checkDrift(ctx, nil)
	if err != nil {
		notes = append(notes, "Nothing can be prepared yet: "+err.Error())
	}
	for _, kind := range tracked {
		for _, d := range s.now.Primitives[kind].Value {
			live := s.liveTarget(kind, d.Name)
			switch _, own := s.current.build(kind, d.Name); {
			case live.Version == "" || d.Dynamic:
			case !own && d.Enabled:
				notes = append(notes, "The "+live.label()+" is live, and is not in this project. "+
					"A release leaves it live.")
			case own && !d.Enabled:
				notes = append(notes, "The "+live.label()+" is switched off.")
			}
		}
	}
	own, live := s.current.setting("model").String(), s.now.settings
	if own != "" && live.Err != nil {
		notes = append(notes, "The model could not be compared with production: "+live.Err.Error())
	} else if own != "" && own != live.Value.Model {
		notes = append(notes, fmt.Sprintf("The project names the model %s, and production uses %s.",
			printable(own), cmp.Or(printable(live.Value.Model), "the default")))
	}
	return append([]string{}, notes...)
}

// hasCode reports whether a change is from one build of a primitive to another.
func (c Change) hasCode() bool { return luaexec.Stageable(c.Kind) && c.Name != "" && !c.isSwitch() }

// review says what changes come to, in code and in behaviour.
func (s *survey) review(ctx context.Context, changes []Change) review.Review {
	r := review.New()
	var spans [][2]string
	for _, c := range changes {
		switch {
		case c.Kind == Persona && s.now.Persona.Err != nil:
			r.Unknown = append(r.Unknown, "the persona's text")
		case c.Kind == Persona && c.To == unpushed:
			r.ComparePersonas(s.now.persona(c.From), s.ownPersona())
		case c.Kind == Persona:
			r.ComparePersonas(s.now.persona(c.From), s.now.persona(c.To))
		case c.hasCode():
			if span := s.reviewBuilds(ctx, &r, c); span[0] != "" && !slices.Contains(spans, span) {
				spans = append(spans, span)
			}
		}
	}
	for _, span := range spans {
		if err := s.reviewCommits(ctx, &r, span[0], span[1]); err != nil {
			r.Unknown = append(r.Unknown, "the commits since "+short(span[0])+": this checkout lacks one, "+
				"so fetch and try again")
		}
	}
	slices.Sort(r.Files)
	r.Files, r.Unknown = slices.Compact(r.Files), slices.Compact(r.Unknown)
	return r
}

// reviewBuilds compares the two builds of a change, and returns their commits. The second is "" for the working tree.
func (s *survey) reviewBuilds(ctx context.Context, r *review.Review, c Change) (span [2]string) {
	from, to := s.buildOf(ctx, Target{c.Kind, c.Name, c.From}), build{Outline: &review.Outline{}}
	if c.To == unpushed {
		to, _ = s.current.build(c.Kind, c.Name)
	} else if c.To != "" {
		to = s.buildOf(ctx, c.forward())
	}
	if c.From == "" {
		from.Outline = &review.Outline{}
	}
	for _, b := range []build{from, to} {
		version := c.label() + " " + c.show(b.Version)
		switch {
		case b.Outline == nil:
			r.Unknown = append(r.Unknown, "the code of "+version)
		case b.Assumed:
			r.Unknown = append(r.Unknown, fmt.Sprintf("whether %s is exactly the commit %s, which stands for it",
				version, short(b.Commit)))
		case b.Version != "" && b.Commit == "" && s.repository.head != "":
			r.Unknown = append(r.Unknown, "the commit of "+version)
		}
	}
	if to.Outline != nil {
		r.AddWrites(*to.Outline)
	}
	if to.Outline != nil && from.Outline != nil {
		listed := len(r.Differences)
		r.Compare(c.Kind, *from.Outline, *to.Outline)
		// An outline leaves out such fields as a job's timeout.
		if len(r.Differences) == listed && from.against(to) == otherCode {
			r.Differences = append(r.Differences, review.Difference{Kind: c.Kind, Name: c.Name, What: "settings"})
		}
	}
	if to.Commit == "" && c.To != unpushed || s.repository.head == "" {
		return span
	}
	return [2]string{from.Commit, to.Commit}
}

func (s *survey) reviewCommits(ctx context.Context, r *review.Review, from, to string) error {
	gained, lost, err := s.repository.commitsBetween(ctx, from, cmp.Or(to, s.repository.head))
	if err != nil {
		return err
	}
	add := func(list *[]review.Commit, commits []review.Commit) {
		for _, c := range commits {
			if c.Subject = s.redact(c.Subject); !slices.Contains(*list, c) {
				*list = append(*list, c)
			}
		}
	}
	add(&r.Commits, gained)
	add(&r.Undone, lost)
	files, err := s.repository.changedFiles(ctx,
		slices.DeleteFunc([]string{from, to}, func(c string) bool { return c == "" })...)
	r.Files = append(r.Files, files...)
	return err
}
