package qa

import (
	"context"
	"strings"
	"time"

	"lua-agent-builder/lib/fault"
	"lua-agent-builder/lib/qa/plan"
	"lua-agent-builder/lib/qa/store"
)

// A Choice is what the user picks at the third gate.
type Choice struct {
	Environment store.Environment
	Targets     store.Targets
	// EmailDomain is the company's, from an interview.
	EmailDomain string
	ConsentText string
}

// DefaultChoice returns the sandbox, with the usual targets.
func DefaultChoice() Choice {
	return Choice{Environment: store.Environment{Place: store.Sandbox}, Targets: store.DefaultTargets()}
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
