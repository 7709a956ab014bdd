// Package bridge runs small Lua tasks for a model or a person, within bounds. It
// checks a request, runs it in a child process, and writes the report.
//
// Only a process can be stopped whatever it is doing, and can run out of memory
// without harm to its caller. The child's side is the package worker, and only
// that links the interpreter. The package files is a task's only way to the file
// system.
package bridge

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"

	"lua-agent-builder/lib/bridge/files"
	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/lua/syntax"
	"lua-agent-builder/lib/redact"
)

// ToolName is the name of the tool that runs a task.
const ToolName = "vulcan-lua-run"

// A Runner runs tasks for one folder. It is safe for concurrent use.
type Runner struct {
	// Worker is an executable that calls worker.Serve when it is given WorkerArgument.
	Worker string
	// Environ is the caller's environment. A task sees none of it.
	Environ host.Env
	// Dir is the absolute path of the folder that tasks may read.
	Dir string
	// Tools serves vulcan.call.
	Tools Caller
}

// Refuse returns the report on a request that cannot run.
func (r Runner) Refuse(client Client, cause error) Report {
	return r.redacted(Report{
		Status: Invalid,
		Limits: Limits{Result: client.budget(r.Environ)},
		Result: Result{Error: Text{Text: cause.Error()}},
	})
}

// Run runs a task. Whatever goes wrong is in the report.
func (r Runner) Run(ctx context.Context, client Client, request Request) Report {
	if err := request.check(); err != nil {
		return r.Refuse(client, err)
	}
	outcome := Report{Status: Succeeded, Task: request.label(), Limits: Limits{
		Kind:        client.Kind,
		Name:        client.Name,
		Result:      client.budget(r.Environ),
		FileRead:    Budget{Bytes: files.MaxRead, Lines: Unlimited},
		TimeoutMS:   int(request.timeout().Milliseconds()),
		MemoryBytes: MaxMemory,
	}}
	job, err := r.job(client, request, outcome.Limits)
	if err != nil {
		return r.Refuse(client, err)
	}

	late := fmt.Errorf("the task timed out after %d ms: do less in one task, or raise timeout_ms (%d at most)",
		outcome.Limits.TimeoutMS, MaxTimeout.Milliseconds())
	ctx, cancel := context.WithTimeoutCause(ctx, request.timeout(), late)
	defer cancel()
	if outcome.Result = r.runJob(ctx, job); outcome.Error.Text != "" {
		outcome.Status = Failed
	}
	return r.redacted(outcome)
}

// A scriptContext is vulcan.context.
type scriptContext struct {
	Request struct {
		Task      string `json:"task"`
		TimeoutMS int    `json:"timeout_ms"`
	} `json:"request"`
	Client Client `json:"client_info"`
	Budget struct {
		Result   Budget `json:"tool_result"`
		FileRead Budget `json:"file_read"`
	} `json:"client_budget"`
	EntryFile string `json:"entry_file,omitempty"`
	EntryDir  string `json:"entry_dir,omitempty"`
}

func (r Runner) job(client Client, request Request, limits Limits) (job Job, err error) {
	job = Job{
		Source: []byte(request.Code),
		Chunk:  "code",
		Args:   json.RawMessage(cmp.Or(string(request.Args), "{}")),
		Bounds: files.BoundsOf(r.Dir, r.Environ),
		// More than is shown, so that a secret at the report's cut is seen whole.
		Keep: limits.Result.Bytes + 1<<14,
	}
	script := scriptContext{Client: client}
	script.Request.Task, script.Request.TimeoutMS = request.label(), limits.TimeoutMS
	script.Budget.Result, script.Budget.FileRead = limits.Result, limits.FileRead
	if !isBlank(request.File) {
		source, err := (&files.System{Bounds: job.Bounds}).Read(request.File, syntax.MaxSource)
		if err != nil {
			return job, fmt.Errorf("file cannot be read: %w", err)
		}
		script.EntryFile = job.Bounds.Abs(request.File)
		script.EntryDir = filepath.Dir(script.EntryFile)
		job.Source, job.Chunk, job.Bounds.Dir = []byte(source), request.File, script.EntryDir
	}
	job.Context, err = json.Marshal(script)
	return job, err
}

// redacted takes out a credential that a script found in an ordinary file.
func (r Runner) redacted(outcome Report) Report {
	redactor := redact.New(r.Environ, r.Dir)
	texts := []*string{&outcome.Task, &outcome.Error.Text, &outcome.Printed.Text}
	for i := range outcome.Values {
		texts = append(texts, &outcome.Values[i].Text.Text)
	}
	for _, text := range texts {
		*text = redactor.Text(*text)
	}
	return outcome
}
