package verdict

import (
	"slices"
	"strings"

	"lua-agent-builder/lib/qa/discovery"
	"lua-agent-builder/lib/qa/store"
)

// A Test is a planned tool or flow test, and how it came out.
type Test[T any] struct {
	Plan   T            `json:"plan"`
	Status Status       `json:"status"`
	Result store.Result `json:"result,omitzero"`
}

// Why explains a status other than Pass.
func (t Test[T]) Why() string {
	if t.Status == NotRun {
		return "it was not run"
	}
	return strings.Join(t.Result.Problems, "; ")
}

func judgeTests[T any](planned []T, file store.File[store.Results], id func(T) string) ([]Test[T], error) {
	found, err := file.Find()
	if err != nil {
		return nil, err
	}
	results := map[string]store.Result{}
	if found != nil {
		for _, result := range found.Results {
			results[result.ID] = result
		}
	}
	tests := make([]Test[T], len(planned))
	for i, plan := range planned {
		result, ran := results[id(plan)]
		tests[i] = Test[T]{plan, NotRun, result}
		if ran {
			tests[i].Status = passIf(result.Passed)
		}
	}
	return tests, nil
}

func passIf(passed bool) Status {
	if passed {
		return Pass
	}
	return Fail
}

// A Path is a way through a workflow that the tier asks for.
type Path struct {
	Workflow string `json:"workflow"`
	ID       string `json:"id"`
	// CoveredBy is the ID of a test that took the path and passed, if there is one.
	CoveredBy string `json:"coveredBy,omitempty"`
}

// coverPaths goes by the steps that a test really ran, not by what the plan calls it.
func (r *Results) coverPaths() []Path {
	passed := map[string][]Test[store.FlowTest]{}
	for _, test := range r.FlowTests {
		if test.Status == Pass {
			passed[test.Plan.Workflow] = append(passed[test.Plan.Workflow], test)
		}
	}
	var paths []Path
	for _, w := range r.Model.Workflows {
		for _, path := range w.Paths {
			if r.Tier == store.Smoke && path.ID != discovery.HappyPath {
				continue
			}
			covered := Path{Workflow: w.Name, ID: path.ID}
			if i := slices.IndexFunc(passed[w.Name],
				func(t Test[store.FlowTest]) bool { return takes(t, path) }); i >= 0 {
				covered.CoveredBy = passed[w.Name][i].Plan.ID
			}
			paths = append(paths, covered)
		}
	}
	return paths
}

func takes(test Test[store.FlowTest], path discovery.Path) bool {
	reached := func(step string) bool { return slices.Contains(test.Result.Reached, step) }
	denied := func(step string) bool { return slices.Contains(test.Plan.Deny, step) }
	return !slices.ContainsFunc(path.Reaches,
		func(step string) bool { return !reached(step) || denied(step) != slices.Contains(path.Deny, step) }) &&
		!slices.ContainsFunc(path.Avoids, reached)
}
