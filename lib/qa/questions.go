package qa

import (
	"bytes"
	"context"
	"fmt"
	"strconv"
	"strings"

	"lua-agent-builder/lib/fault"
	"lua-agent-builder/lib/qa/store"
	"lua-agent-builder/lib/text"
)

// The evidence for an answer that no line of the project gives.
const (
	toldByUser = "user"
	assumed    = "assumed"
)

var fileLine = text.Pattern(`^(.+):(\d+)(?:-\d+)?$`)

// PassQuestions passes the second gate, and saves its answers.
func (r *Run) PassQuestions(ctx context.Context, in Input) error {
	q, err := decode[store.Questions](r, in)
	if err != nil {
		return err
	}
	return r.pass(ctx, store.QuestionsGate, func(s *store.State) error {
		var problems []string
		for _, question := range q.All() {
			if problem := r.answerProblem(question.Answer, s.Interview); problem != "" {
				problems = append(problems, question.Key+": "+problem)
			}
		}
		if len(problems) > 0 {
			return fault.New(store.PlanInvalid, "the answers cannot be used:\n- %s", strings.Join(problems, "\n- ")).
				Try(fmt.Sprintf("Give each a text, and as evidence FILE:LINE, %q or %q.", toldByUser, assumed))
		}
		return r.Questions().Save(q)
	})
}

// answerProblem says what is wrong with an answer, if anything.
func (r *Run) answerProblem(a store.Answer, interview bool) string {
	if strings.TrimSpace(a.Text) == "" || len(a.Evidence) == 0 {
		return "it lacks a text or evidence"
	}
	asked := false
	for _, evidence := range a.Evidence {
		asked = asked || evidence == toldByUser
		if evidence != toldByUser && evidence != assumed && !r.lineExists(evidence) {
			return fmt.Sprintf("the project has no line %q", evidence)
		}
	}
	if interview && !asked {
		return "this run is an interview, so the user must answer"
	}
	return ""
}

func (r *Run) lineExists(evidence string) bool {
	match := fileLine().FindStringSubmatch(evidence)
	if match == nil {
		return false
	}
	line, _ := strconv.Atoi(match[2])
	text, err := r.ProjectFile(match[1]).Read()
	return err == nil && line >= 1 && line <= 1+bytes.Count(text, []byte("\n"))
}
