package gates

import (
	"bytes"
	"context"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"lua-agent-builder/lib/qa/fault"
	"lua-agent-builder/lib/qa/store"
)

// The evidence for an answer that no line of the project gives.
const (
	toldByUser = "user"
	assumed    = "assumed"
)

var fileLine = regexp.MustCompile(`^(.+):(\d+)(?:-\d+)?$`)

// Questions passes the second gate, and saves its answers.
func Questions(ctx context.Context, run *store.Run, q store.Questions, now time.Time) error {
	return pass(ctx, run, store.QuestionsGate, now, func(s *store.State) error {
		var problems []string
		for _, question := range []struct {
			name string
			store.Answer
		}{
			{"users", q.Users}, {"topJobs", q.TopJobs}, {"mustNevers", q.MustNevers},
			{"dataSensitivity", q.DataSensitivity}, {"knownGaps", q.KnownGaps}, {"realSystems", q.RealSystems},
		} {
			if problem := unfounded(run, question.Answer, s.Interview); problem != "" {
				problems = append(problems, question.name+": "+problem)
			}
		}
		if len(problems) > 0 {
			return fault.New(fault.PlanInvalid, "the answers cannot be used:\n- %s", strings.Join(problems, "\n- ")).
				Try(fmt.Sprintf("Give each a text, and as evidence FILE:LINE, %q or %q.", toldByUser, assumed))
		}
		return run.Questions().Save(q)
	})
}

// unfounded says what is wrong with an answer, if anything.
func unfounded(run *store.Run, a store.Answer, interview bool) string {
	if strings.TrimSpace(a.Text) == "" || len(a.Evidence) == 0 {
		return "it lacks a text or evidence"
	}
	asked := false
	for _, evidence := range a.Evidence {
		asked = asked || evidence == toldByUser
		if evidence != toldByUser && evidence != assumed && !lineExists(run, evidence) {
			return fmt.Sprintf("the project has no line %q", evidence)
		}
	}
	if interview && !asked {
		return "this run is an interview, so the user must answer"
	}
	return ""
}

func lineExists(run *store.Run, evidence string) bool {
	match := fileLine.FindStringSubmatch(evidence)
	if match == nil {
		return false
	}
	line, _ := strconv.Atoi(match[2])
	text, err := run.ProjectFile(match[1]).Read()
	return err == nil && line >= 1 && line <= 1+bytes.Count(text, []byte("\n"))
}
