package qa

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"
	"time"

	"lua-agent-builder/lib/fault"
	"lua-agent-builder/lib/project"
	"lua-agent-builder/lib/qa/discovery"
	"lua-agent-builder/lib/qa/plan"
	"lua-agent-builder/lib/qa/store"
	"lua-agent-builder/lib/text"
)

// PassDiscovery passes the first gate: the user has confirmed the flow model.
func (r *Run) PassDiscovery(ctx context.Context) error {
	return r.pass(ctx, store.DiscoveryGate, func(s *store.State) error {
		model, err := r.loadModel()
		if err == nil && s.Memory.Status != store.MemoryTurnedOff && len(s.Memory.Restore) == 0 {
			s.Memory.Status = cmp.Or(model.Memory.State, store.MemoryUnknown)
		}
		return err
	})
}

// loadModel loads the run's flow model.
func (r *Run) loadModel() (*discovery.Model, error) {
	model, err := store.FileIn[discovery.Model](r.Run, store.FlowModelFile).Load()
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fault.New(store.GateOrder, "the agent has not been discovered yet").
			Try("Run `lua-builder qa discover`.")
	}
	return &model, err
}

// passed returns the run's state, if the gate stands and the project still names the run's agent.
func (r *Run) passed(gate store.Gate) (store.State, error) {
	s, err := r.State()
	if err != nil {
		return s, err
	}
	return s, cmp.Or(stamped(s, slices.Index(store.Gates(), gate)+1), r.sameAgent(s))
}

// pass stamps a gate if check agrees, and clears the later ones with what they granted.
func (r *Run) pass(ctx context.Context, gate store.Gate, check func(*store.State) error) error {
	earlier := slices.Index(store.Gates(), gate)
	return r.Update(ctx, func(s *store.State) error {
		if err := cmp.Or(stamped(*s, earlier), r.sameAgent(*s)); err != nil {
			return err
		}
		s.Seal = ""
		if gate != store.PlanGate {
			s.Consent = nil
		}
		stamp := store.Stamp{Gate: gate, At: time.Now()}
		s.Stamps, s.History = append(s.Stamps[:earlier], stamp), append(s.History, stamp)
		return check(s)
	})
}

// stamped checks that the first n gates stand.
func stamped(s store.State, n int) error {
	if len(s.Stamps) >= n {
		return nil
	}
	next := store.Gates()[len(s.Stamps)]
	return fault.New(store.GateOrder, "the %s gate has not been passed", next).
		Try(fmt.Sprintf("Once the user agrees, run `lua-builder qa gate %s`.", next))
}

func (r *Run) sameAgent(s store.State) error {
	p, err := project.Load(r.Project)
	if err == nil && p.AgentID != s.AgentID {
		return fault.New(store.AgentChanged, "the run was approved for agent %s, and %s now names %q", s.AgentID,
			project.ConfigFile, p.AgentID).
			Try("Change it back, or start a new run with `lua-builder qa init`.")
	}
	return err
}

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

// A Choice is what the user picks at the third gate.
type Choice struct {
	Environment store.Environment
	Targets     store.Targets
	// EmailDomain is the company's, from an interview.
	EmailDomain string
	ConsentText string
}

// DefaultChoice returns the sandbox, with the targets that hold unless the user sets others.
func DefaultChoice() Choice {
	return Choice{Environment: store.Environment{Place: store.Sandbox}, Targets: store.Targets{
		TaskSuccess: 1, Readability: 1, ClaimsBacked: 1, BranchCoverage: 1, P90Seconds: 15, StressErrorRate: 0.01,
	}}
}

// PassEnvironment passes the third gate. It returns a consent token if the choice acts on production.
func (r *Run) PassEnvironment(ctx context.Context, choice Choice) (token string, err error) {
	choice.Environment.Place = store.Place(strings.ToLower(string(choice.Environment.Place)))
	if err := choice.check(); err != nil {
		return "", err
	}
	err = r.pass(ctx, store.EnvironmentGate, func(s *store.State) error {
		model, err := r.loadModel()
		if err != nil {
			return err
		}
		s.Environment, s.Targets = choice.Environment, choice.Targets
		s.Allowed = store.Allowed{LinkHosts: model.LinkHosts}
		if choice.EmailDomain != "" {
			if !s.Interview {
				return fault.New(fault.Usage, "only the user can name a mail domain, in an interview").
					Try("Start the run with --interview, or use example.com.")
			}
			if s.Allowed.EmailDomain, err = plan.CompanyDomain(choice.EmailDomain); err != nil {
				return err
			}
		}
		if !s.Environment.Live() {
			return nil
		}
		token, s.Consent = newToken(s.Tier, time.Now())
		return ProductionConsent.check(choice.ConsentText, r.caller.Env.Headless())
	})
	if err != nil {
		return "", err
	}
	return token, nil
}

func (c Choice) check() error {
	e, t := c.Environment, c.Targets
	switch staged := e.Place == store.Staged; {
	case !staged && e.Place != store.Sandbox && e.Place != store.Production:
		return fault.New(fault.Usage, "there is no environment %q", e.Place).
			Try("Choose sandbox, staged or production.")
	case staged && e.AgentVersion < 1:
		return fault.New(fault.Usage, "a staged run needs --agent-version").
			Try("`lua version list` shows the versions.")
	case !staged && (e.AgentVersion != 0 || e.TestSession):
		return fault.New(fault.Usage, "--agent-version and --test-session apply only to --env staged")
	case !e.Live() && c.ConsentText != "":
		return fault.New(fault.Usage, "this environment does not act on production, so it takes no consent").
			Try("Production is never inferred: choose it with --env production.")
	case !(t.P90Seconds > 0):
		return fault.New(fault.Usage, "the target for latency must be above 0")
	}
	for _, rate := range []float64{t.TaskSuccess, t.Readability, t.ClaimsBacked, t.BranchCoverage, t.StressErrorRate} {
		if !(rate >= 0 && rate <= 1) {
			return fault.New(fault.Usage, "a target rate must be between 0 and 1, not %v", rate)
		}
	}
	return nil
}
