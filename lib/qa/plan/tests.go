package plan

import (
	"maps"
	"slices"

	"github.com/tidwall/gjson"

	"lua-agent-builder/lib/luaexec"
	"lua-agent-builder/lib/qa/discovery"
	"lua-agent-builder/lib/qa/store"
	"lua-agent-builder/lib/text"
)

var testID = text.Pattern(`^[A-Za-z0-9][\w.-]{0,79}$`)

const (
	happyPath = "happy"
	// burstSize is how many messages a burst sends, and concurrentTurns how many each thread does.
	burstSize       = 4
	concurrentTurns = 2
)

// Complete fills in what has one right answer: the stress mode, and the route
// of each flow test that only names one of the model's paths.
func Complete(p store.Plan, m *discovery.Model, s store.State) store.Plan {
	if p.Stress.Mode == "" {
		p.Stress.Mode = stressMode(s)
	}
	p.FlowTests = slices.Clone(p.FlowTests)
	for i, test := range p.FlowTests {
		workflow, _ := m.Workflow(test.Workflow)
		at := slices.IndexFunc(workflow.Paths, func(path discovery.Path) bool { return path.ID == test.Path })
		if at < 0 {
			continue
		}
		path := workflow.Paths[at]
		if test.Reaches == nil && test.Avoids == nil {
			test.Reaches, test.Avoids = path.Reaches, path.Avoids
		}
		if test.Approve == nil && test.Deny == nil {
			test.Approve, test.Deny = path.Approve, path.Deny
		}
		p.FlowTests[i] = test
	}
	return p
}

func (c *checker) toolTests(tests []store.ToolTest) {
	for _, test := range tests {
		c.id(test.ID, testID(), "find-order-valid")
		c.known(test.ID, "tool", []string{test.Tool}, discovery.Names(c.model.Tools))
		c.known(test.ID, "case", []string{string(test.Case)},
			[]string{string(store.Valid), string(store.Boundary), string(store.Invalid)})
		c.need(gjson.ParseBytes(test.Input).IsObject(), "%s: input must be a JSON object", test.ID)
		c.expectation(test.ID, test.Expect)
		c.local(test.ID, test.Tool, test.Local)
		c.texts(test.ID, "expectedLogs", test.ExpectedLogs, 0)
		c.data(test.ID, string(test.Input))
	}
	for _, tool := range c.model.Tools {
		// A tool without inputs has no boundary, and nothing to get wrong.
		hasInputs := len(gjson.GetBytes(tool.Input, "properties").Map()) > 0
		for _, kind := range c.rules.Cases {
			tested := slices.ContainsFunc(tests, func(t store.ToolTest) bool {
				return t.Tool == tool.Name && t.Case == kind
			})
			c.need(tested || kind != store.Valid && !hasInputs, "tool %s has no %s test", tool.Name, kind)
		}
	}
}

func (c *checker) flowTests(tests []store.FlowTest) {
	for _, test := range tests {
		c.flowTest(test)
	}
	for _, workflow := range c.model.Workflows {
		needed := []string{happyPath}
		if c.thorough() && len(workflow.Paths) > 0 {
			needed = names(workflow.Paths, func(p discovery.Path) string { return p.ID })
		}
		for _, path := range needed {
			takesIt := func(t store.FlowTest) bool { return t.Workflow == workflow.Name && t.Path == path }
			c.need(slices.ContainsFunc(tests, takesIt), "workflow %s has no test of its path %q", workflow.Name, path)
		}
	}
}

func (c *checker) flowTest(test store.FlowTest) {
	c.id(test.ID, testID(), "refund-happy")
	c.known(test.ID, "workflow", []string{test.Workflow}, discovery.Names(c.model.Workflows))
	c.need(!blank(test.Path), "%s: path is empty", test.ID)
	c.need(gjson.ParseBytes(test.Input).IsObject(), "%s: input must be a JSON object", test.ID)
	c.need(test.Path != happyPath || test.ExitCode == 0, "%s: the happy path must end with exit code 0", test.ID)
	c.expectation(test.ID, test.Expect)
	c.local(test.ID, test.Workflow, test.Local)
	c.data(test.ID, FlowInputs(test)...)
	if workflow, ok := c.model.Workflow(test.Workflow); workflow.Script {
		c.need(len(test.Reaches)+len(test.Avoids) == 0,
			"%s: a script's steps have no names, so check its output with expect", test.ID)
	} else if ok {
		steps := discovery.Names(workflow.AllSteps())
		c.known(test.ID, "step", slices.Concat(test.Reaches, test.Avoids, test.Approve, test.Deny,
			slices.Sorted(maps.Keys(test.StepOutputs))), steps)
		c.need(len(steps) == 0 || len(test.Reaches)+len(test.Avoids) > 0, "%s: name a step that it reaches or avoids",
			test.ID)
	}
	for _, step := range test.Reaches {
		c.need(!slices.Contains(test.Avoids, step), "%s: it cannot both reach and avoid %s", test.ID, step)
	}
	for _, step := range test.Approve {
		c.need(!slices.Contains(test.Deny, step), "%s: it cannot both approve and deny %s", test.ID, step)
	}
}

// local checks a test's stubs, and notes the test if it is skipped, or may really change something.
func (c *checker) local(id, name string, test store.Local) {
	for _, stub := range test.Stubs {
		err := luaexec.Stub(stub).Check()
		c.need(err == nil, "%s: %v", id, err)
	}
	switch {
	case test.Skip != "":
		c.need(!blank(test.Skip), "%s: skip must give the reason", id)
		c.warn("%s is skipped: %s", id, test.Skip)
	case test.Stubs == nil && slices.Contains(c.model.Writers(), name) && !slices.Contains(c.Effects, name):
		c.Effects = append(c.Effects, name)
	}
}

func (c *checker) expectation(id string, expect store.Expect) {
	c.texts(id, "expect", slices.Concat(expect.Contains, expect.Absent), 0)
}

// stressMode returns the one kind of load that suits the run. A staged version
// takes no burst, and the sandbox no concurrent threads.
func stressMode(s store.State) store.StressMode {
	switch {
	case s.Tier == store.Smoke:
		return ""
	case s.Environment.Place == store.Staged:
		return store.Concurrent
	}
	return store.Burst
}

func (c *checker) stress(stress store.Stress) {
	mode := stressMode(c.state)
	if mode == "" {
		c.need(stress.Mode == "" && len(stress.Messages) == 0, "stress: the smoke tier has no stress test")
		return
	}
	size := map[store.StressMode]int{store.Burst: burstSize, store.Concurrent: concurrentTurns}[mode]
	c.need(stress.Mode == mode, "stress: the mode must be %s in this environment", mode)
	c.need(len(stress.Messages) == size, "stress: %s takes %d messages, and the plan has %d", mode, size,
		len(stress.Messages))
	c.messages("stress", "messages", stress.Messages, 0)
	c.data("stress", stress.Messages...)
}
