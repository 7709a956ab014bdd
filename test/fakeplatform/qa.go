package fakeplatform

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
)

// QA is the part of an agent that only QA uses. lua-cli 3.37.0 has no test
// sessions and reads no history by thread, so those shapes are assumed.
type QA struct {
	// Features says of each feature whether it is on.
	Features     map[string]bool
	TestSessions []*TestSession
	Logging      Logging
	// HistoryHasCalls puts tool calls into the history of threads outside the sandbox. In the sandbox
	// the real one has none, and what it has elsewhere is not known.
	HistoryHasCalls bool

	replies []numbered
}

// A numbered reply answers the agent's turn of that index.
type numbered struct {
	turn int
	Reply
}

// A TestSession is a conversation with a staged version.
type TestSession struct {
	ID     string
	Closed bool
	// Effects holds the kind of each effect.
	Effects []string
}

func init() {
	route("GET /admin/agents/{agent}/features", listFeatures)
	route("PUT /admin/agents/{agent}/features", setFeature)
	route("GET /chat/history/{agent}", history)

	route("GET /developer/user/data/agent/{agent}", func(*call) (int, any) { return ok(object{"data": object{}}) })

	const sessions = "/developer/agents/{agent}/versions/{version}/sessions"
	route("POST "+sessions, func(c *call) (int, any) {
		s := &TestSession{ID: fmt.Sprint("session_", len(c.agent.TestSessions)+1)}
		c.agent.TestSessions = append(c.agent.TestSessions, s)
		return ok(object{"sessionId": s.ID})
	})
	within := func(method, action string, h func(*call, *TestSession) (int, any)) {
		route(method+" "+sessions+"/{session}/"+action, func(c *call) (int, any) {
			s := find(c.agent.TestSessions, func(s *TestSession) bool {
				return s.ID == c.PathValue("session") && !s.Closed
			})
			if s == nil {
				return notFound("Session")
			}
			return h(c, s)
		})
	}
	within("POST", "chat", sessionChat)
	within("POST", "close", func(_ *call, s *TestSession) (int, any) {
		s.Closed = true
		return ok(object{})
	})
	within("GET", "effects", func(_ *call, s *TestSession) (int, any) {
		effects := []object{}
		for _, kind := range s.Effects {
			effects = append(effects, object{"kind": kind})
		}
		return ok(object{"effects": effects})
	})
}

func listFeatures(c *call) (int, any) {
	features := []object{}
	for _, name := range slices.Sorted(maps.Keys(c.agent.Features)) {
		features = append(features, object{"name": name, "title": name, "active": c.agent.Features[name]})
	}
	return ok(object{"features": features})
}

func setFeature(c *call) (int, any) {
	var change struct {
		FeatureName string
		Active      bool
	}
	c.decode(&change)
	if _, known := c.agent.Features[change.FeatureName]; !known {
		return notFound("Feature")
	}
	c.agent.Features[change.FeatureName] = change.Active
	return ok(object{})
}

func history(c *call) (int, any) {
	messages := []object{}
	for i, turn := range c.agent.turns {
		if turn.Thread != c.URL.Query().Get("threadId") {
			continue
		}
		messages = append(messages, object{"role": "user", "content": []object{{"type": "text", "text": turn.Text}}})
		at := slices.IndexFunc(c.agent.replies, func(r numbered) bool { return r.turn == i })
		if at < 0 {
			continue
		}
		parts := []object{{"type": "text", "text": c.agent.replies[at].Text}}
		for _, called := range c.agent.replies[at].Calls {
			if c.agent.HistoryHasCalls && !turn.Sandbox {
				input, output := json.RawMessage(cmp.Or(called.Input, "{}")), json.RawMessage(
					cmp.Or(called.Result, "{}"))
				parts = append(parts, object{"type": "tool", "toolName": called.Name, "input": input, "output": output})
			}
		}
		messages = append(messages, object{"role": "assistant", "content": parts})
	}
	return ok(messages)
}

func sessionChat(c *call, _ *TestSession) (int, any) {
	var body struct{ Prompt, ThreadID string }
	c.decode(&body)
	turn := Turn{AgentID: c.agent.ID, Text: body.Prompt, Thread: body.ThreadID}
	turn.Version, _ = strconv.Atoi(c.PathValue("version"))
	return c.take(turn, func(reply Reply, w http.ResponseWriter) {
		if reply.Error != "" {
			w.WriteHeader(http.StatusBadGateway)
		}
		used := []string{}
		for _, called := range reply.Calls {
			used = append(used, called.Name)
		}
		answer := object{"text": reply.Text, "message": reply.Error, "toolsUsed": used}
		_ = json.NewEncoder(w).Encode(answer) // the client may have gone
	})
}
