package e2e

import (
	"testing"

	"lua-agent-builder/test/fakeplatform"
	"lua-agent-builder/test/rig"
)

const brokenJob = `import { Jobs, LuaJob } from 'lua-cli';

export const sweep = new LuaJob({
  name: 'sweep',
  description: 'Sweeps',
  schedule: { type: 'interval', seconds: 600 },
  timeout: 60,
  retry: { maxAttempts: 1 },
  execute: async () => (await Jobs.getJob('j1')).jobId,
});
`

// The job compiles, with a field from lua-cli's examples that does not exist.
func TestPrepareStopsOnlyForAnErrorInWhatWouldShip(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	r.Platform.Edit(func(a *fakeplatform.Agent) { a.SnapshotLive("first") })
	// Each compile and check would otherwise parse the DOM's types, which this code does not use.
	r.Replace("tsconfig.json", `"types": []`, `"types": [], "lib": ["ES2020"]`)
	r.Commit("Start")
	r.Write("src/sweep.ts", brokenJob)
	r.Replace("src/index.ts", "\n\nconst", "\nimport { sweep } from './sweep';\n\nconst")
	r.Replace("src/index.ts", "  skills:", "  jobs: [sweep],\n  skills:")
	r.Replace(rig.ToolFile, "Greets a customer", "Welcomes a customer")
	r.Commit("Add a job")

	refused := r.Builder("deploy", "prepare", "job", "sweep")
	wantText(t, "the refusal", refused.Stderr, "nothing was staged", "src/sweep.ts:9: error TYPE_ERROR", "jobId")
	if pushed := r.Platform.Matching("^POST "); refused.Exit != 1 || len(pushed) > 0 {
		t.Errorf("exit %d, after %v", refused.Exit, pushed)
	}

	// A colleague has staged the job all the same, so a new agent version would make it live.
	r.Platform.Edit(func(a *fakeplatform.Agent) { a.Add(fakeplatform.Jobs, "sweep", "1.0.0") })
	wantText(t, "the plan", r.Builder("deploy", "prepare", "skill", "greeter").OK().Stdout,
		"finds no error in this code", "the job sweep live, whose code has an error", deployGreeter+"1.0.1")
}
