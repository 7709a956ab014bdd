package gate

import (
	"encoding/json"
	"time"

	"lua-agent-builder/lib/handoff"
	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/policy"
	"lua-agent-builder/lib/shell/document"
	"lua-agent-builder/lib/toolcall"
)

// previewTime is how long the dialog waits for what the platform says.
const previewTime = 2 * time.Second

// yamlReader returns a reader that works through the helper.
func yamlReader(env host.Env, deadline time.Time) document.Reader {
	return func(text string) (root *document.Node, err error) {
		output, err := handoff.Run(env, "yaml", []byte(text), time.Until(deadline))
		if err == nil {
			err = json.Unmarshal(output, &root)
		}
		return root, err
	}
}

// preview returns what is live and what would replace it, for the dialog.
func (p Process) preview(call toolcall.Call, record toolcall.Record) string {
	preview, err := handoff.Judged{Call: call, Record: record}.Report(p.Environ, "preview", previewTime)
	if err != nil || preview == "" {
		return "The preview is missing: the platform did not say in two seconds what is live."
	}
	return policy.Message(preview)
}
