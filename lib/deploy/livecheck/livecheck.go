// Package livecheck answers the two hooks around a release: the preview in the
// gate's dialog, and the smoke check afterwards. It turns the runs that the gate
// recorded into targets, each for the folder and the sign-in that it really has.
package livecheck

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"lua-agent-builder/lib/aftercall"
	"lua-agent-builder/lib/deploy"
	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/toolcall"
)

// These end a little before the hooks that wait for them give up, so that they can say why.
const (
	previewLimit = 1800 * time.Millisecond
	smokeLimit   = aftercall.SmokeLimit - 5*time.Second
)

// Preview says what the gated runs of a command would change.
func Preview(ctx context.Context, environ host.Env, call toolcall.Call, record toolcall.Record) string {
	ctx, cancel := context.WithTimeout(ctx, previewLimit)
	defer cancel()
	var parts []string
	for _, s := range sitesOf(environ, call, record, isInLine) {
		text, err := s.preview(ctx)
		switch {
		case err != nil && ctx.Err() != nil:
			text = "The preview is missing: the platform did not say in two seconds what is live."
		case err != nil:
			text = fmt.Sprintf("The preview is missing: %s.", strings.TrimSuffix(err.Error(), "."))
		}
		parts = append(parts, text)
	}
	return strings.Join(parts, "\n")
}

func (s site) preview(ctx context.Context) (string, error) {
	switch {
	case s.err != nil:
		return "", s.err
	case s.loadsVariables:
		return "", errors.New("the command loads variables that may point lua-cli elsewhere")
	case len(s.targets) == 0:
		return "", s.unnamed
	}
	agent, err := deploy.Open(ctx, s.environ, s.dir)
	if err != nil {
		return "", err
	}
	text, err := agent.Preview(ctx, s.targets)
	if s.otherHost != "" {
		text += "\n  on another host than usual: " + s.otherHost
	}
	if s.unnamed != nil {
		text += fmt.Sprintf("\nPart of the preview is missing: %v.", s.unnamed)
	}
	return text, err
}

// Smoke checks what a command has made live, and reports to the model and the user.
func Smoke(ctx context.Context, environ host.Env, call toolcall.Call, record toolcall.Record) string {
	ctx, cancel := context.WithTimeout(ctx, smokeLimit)
	defer cancel()
	began := time.Now().Add(-call.Duration)
	var parts []string
	for _, s := range sitesOf(environ, call, record, toolcall.Run.GoesLive) {
		if call.Background {
			s.err = errors.New("the command runs in the background")
		}
		text, err := s.smoke(ctx, began)
		if err != nil {
			text = aftercall.Skipped(strings.TrimSuffix(err.Error(), "."), s.verifyArguments())
		}
		parts = append(parts, text)
	}
	return strings.Join(parts, "\n")
}

func (s site) smoke(ctx context.Context, began time.Time) (string, error) {
	if s.err != nil {
		return "", s.err
	}
	// A release made through npx may have used a lua-cli that only the project has.
	path := s.environ.Get("PATH") + string(filepath.ListSeparator) + filepath.Join(s.dir, "node_modules", ".bin")
	agent, err := deploy.Open(ctx, append(slices.Clone(s.environ), "PATH="+path), s.dir)
	if err != nil {
		return "", err
	}
	report := agent.Smoke(ctx, s.targets, began)
	if errors.Is(s.unnamed, errAtRunTime) {
		report.Checks = append(report.Checks, deploy.Check{
			Name: "live", Result: deploy.Skipped, Detail: s.unnamed.Error() +
				", so check it with `lua-builder deploy verify KIND [NAME]`",
		})
	}
	return strings.TrimSpace(report.String()), nil
}

func (s site) verifyArguments() string {
	if len(s.targets) != 1 || s.unnamed != nil {
		return "deploy verify KIND [NAME]"
	}
	return s.targets[0].VerifyLine()
}
