package deploy

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"lua-agent-builder/lib/fault"
	"lua-agent-builder/lib/luaexec"
	"lua-agent-builder/lib/platform"
	"lua-agent-builder/lib/text"
)

const (
	pingLimit = 40 * time.Second
	// baseline is the time before a release whose errors count as usual.
	baseline  = 15 * time.Minute
	maxErrors = 1000
	// A usual error is a failure once it comes surgeFactor times as often, and at least surgeCount times.
	surgeFactor, surgeCount = 3, 10
)

// health pings production, and compares its errors since a moment with those before.
func (a *Agent) health(ctx context.Context, since time.Time) []Check {
	if a.environ.Headless() {
		logged, err := a.errorsFrom(ctx, since)
		return []Check{finding("ping", Skipped, "no ping is sent when headless"),
			compareErrors(logged, logged, since, time.Now(), err)}
	}
	before, beforeErr := a.errorsFrom(ctx, since)
	ping := a.ping(ctx)
	a.pause(ctx)
	after, afterErr := a.errorsFrom(ctx, since)
	return []Check{ping, compareErrors(before, after, since, time.Now(), cmp.Or(beforeErr, afterErr))}
}

func (a *Agent) ping(ctx context.Context) Check {
	a.tell("Pinging production.")
	ctx, cancel := context.WithTimeout(ctx, pingLimit)
	defer cancel()
	thread := luaexec.Thread{Environment: luaexec.Production,
		ID: fmt.Sprintf("lua-plugin-smoke-%d", time.Now().UnixMilli())}
	reply, err := a.lua.Chat(ctx, thread, "ping")
	switch {
	case fault.CodeOf(err) == luaexec.NotInstalled:
		return finding("ping", Skipped, "%v", err)
	case err != nil:
		return finding("ping", Failed, "production did not answer: %s", printable(err.Error()))
	case reply.Blocked:
		return finding("ping", Skipped, "a preprocessor blocked the ping, so the agent itself was not reached")
	case reply.Text == "":
		return finding("ping", Failed, "production's answer to the ping was empty")
	}
	return finding("ping", Passed, "production answered a ping")
}

func (a *Agent) errorsFrom(ctx context.Context, since time.Time) ([]platform.LogEntry, error) {
	window, err := a.client.Logs(ctx, a.project.AgentID, platform.LogFilter{Level: "error"},
		platform.Window{Since: since.Add(-baseline)}, maxErrors)
	return slices.DeleteFunc(window.Entries, func(e platform.LogEntry) bool { return e.Level != "error" }), err
}

// compareErrors judges the errors logged after a ping. One that was not there
// just before the ping is new whatever its date, since the two clocks may differ.
func compareErrors(beforePing, logged []platform.LogEntry, since, now time.Time, err error) Check {
	if err != nil {
		return finding("errors", Skipped, "the logs could not be read: %v", err)
	}
	old := map[platform.LogEntry]bool{}
	for _, e := range beforePing {
		old[e] = true
	}
	var after []platform.LogEntry
	before, usual := 0, map[string]bool{}
	for _, e := range logged {
		switch {
		case !old[e]: // even if tagged as the sandbox's, which the ping may be
			after = append(after, e)
		case e.Origin.Environment == "sandbox":
		case e.Time.Before(since):
			before, usual[signature(e)] = before+1, true
		default:
			after = append(after, e)
		}
	}
	counts := fmt.Sprintf("%s since the release, %d in the %.0f minutes before", text.Count(len(after), "error"),
		before, baseline.Minutes())
	expected := float64(before) * now.Sub(since).Seconds() / baseline.Seconds()
	if i := slices.IndexFunc(after, func(e platform.LogEntry) bool { return !usual[signature(e)] }); i >= 0 {
		return finding("errors", Failed, "%s. A new one, %s", counts, quoteError(after[i]))
	}
	if len(after) > before || len(after) >= surgeCount && float64(len(after)) > surgeFactor*expected {
		return finding("errors", Failed, "%s. The latest, %s", counts, quoteError(after[0]))
	}
	return finding("errors", Passed, "%s", counts)
}

// signature is the same for two errors that differ only in their ids, counts and times.
func signature(e platform.LogEntry) string {
	words := slices.DeleteFunc(strings.Fields(e.Message),
		func(word string) bool { return strings.ContainsFunc(word, unicode.IsDigit) })
	return strings.Join(append(words, e.Origin.Source, e.Origin.PrimitiveName, e.Origin.ToolName), " ")
}

func quoteError(e platform.LogEntry) string {
	return fmt.Sprintf("from %s: %q", cmp.Or(printable(e.Origin.Source+" "+e.Origin.PrimitiveName), "the agent"),
		printable(e.Message))
}
