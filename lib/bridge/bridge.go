// Package bridge runs small Lua tasks for a model or a person, exactly and within
// bounds. A request flows one way:
//
//	bridge -> worker -> vm, stdlib, vulcan -> report
//	checks    a child   run the script        Markdown
//
// Below vm, the packages syntax, compile, table and number stand in for the
// parts of gopher-lua that give wrong answers. The package files is the only way
// to the file system.
package bridge

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"lua-agent-builder/lib/bridge/files"
	"lua-agent-builder/lib/bridge/report"
	"lua-agent-builder/lib/bridge/worker"
	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/lua/stdlib"
	"lua-agent-builder/lib/lua/vm"
	"lua-agent-builder/lib/redact"
)

// ToolName is the name of the tool that runs a task.
const ToolName = "vulcan-lua-run"

// A Runner runs tasks for one folder. It is safe for concurrent use. The
// executable must call worker.Serve when it is given worker.Argument.
type Runner struct {
	// Environ is the host's environment, as NAME=VALUE. A task sees none of it.
	Environ host.Env
	// Dir is the absolute path of the folder that tasks may read.
	Dir string
	// Tools serves vulcan.call.
	Tools worker.Caller
}

// Refuse returns the report on a request that cannot run.
func (r Runner) Refuse(client Client, cause error) report.Report {
	return r.redacted(report.Report{
		Status:  report.Invalid,
		Context: report.Context{Result: client.budget(r.Environ)},
		Result:  worker.Result{Error: worker.Text{Text: cause.Error()}},
	})
}

// Run runs a task. Whatever goes wrong is in the report.
func (r Runner) Run(ctx context.Context, client Client, request Request) report.Report {
	if err := request.check(); err != nil {
		return r.Refuse(client, err)
	}
	outcome := report.Report{Status: report.Succeeded, Task: request.label(), Context: report.Context{
		Kind:        client.Kind,
		Name:        client.Name,
		Result:      client.budget(r.Environ),
		FileRead:    report.Budget{Bytes: vm.MaxString, Lines: report.Unlimited},
		TimeoutMS:   int(request.timeout().Milliseconds()),
		MemoryBytes: worker.MaxMemory,
	}}
	job, err := r.job(client, request, outcome.Context)
	if err != nil {
		return r.Refuse(client, err)
	}

	late := fmt.Errorf("the task timed out after %d ms: do less in one task, or raise timeout_ms (%d at most)", outcome.Context.TimeoutMS, MaxTimeout.Milliseconds())
	ctx, cancel := context.WithTimeoutCause(ctx, request.timeout(), late)
	defer cancel()
	// The child has only the time zone, for os.date.
	zone := slices.DeleteFunc(slices.Clone(r.Environ), func(entry string) bool { return !strings.HasPrefix(entry, "TZ=") })
	if outcome.Result = worker.Run(ctx, job, zone, r.call); outcome.Error.Text != "" {
		outcome.Status = report.Failed
	}
	return r.redacted(outcome)
}

func (r Runner) call(ctx context.Context, name string, arguments json.RawMessage) (json.RawMessage, error) {
	if strings.Contains(name, ToolName) {
		return nil, errors.New("vulcan.call is refused: " + ToolName + " cannot call itself; use load or dofile")
	}
	return r.Tools(ctx, name, arguments)
}

// A scriptContext is vulcan.context.
type scriptContext struct {
	Request struct {
		Task      string `json:"task"`
		TimeoutMS int    `json:"timeout_ms"`
	} `json:"request"`
	Client Client `json:"client_info"`
	Budget struct {
		Result   report.Budget `json:"tool_result"`
		FileRead report.Budget `json:"file_read"`
	} `json:"client_budget"`
	EntryFile string `json:"entry_file,omitempty"`
	EntryDir  string `json:"entry_dir,omitempty"`
}

func (r Runner) job(client Client, request Request, limits report.Context) (job worker.Job, err error) {
	job = worker.Job{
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
		source, err := (&files.System{Bounds: job.Bounds}).Read(request.File, stdlib.MaxSource)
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
func (r Runner) redacted(outcome report.Report) report.Report {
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
