package fakeplatform

import (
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

	const sessions = "/developer/agents/{agent}/versions/{version}/sessions"
	route("POST "+sessions, func(c *call) (int, any) {
		s := &TestSession{ID: fmt.Sprint("session_", len(c.agent.TestSessions)+1)}
		c.agent.TestSessions = append(c.agent.TestSessions, s)
		return ok(object{"sessionId": s.ID})
	})
	within := func(method, action string, h func(*call, *TestSession) (int, any)) {
		route(method+" "+sessions+"/{session}/"+action, func(c *call) (int, any) {
			s := find(c.agent.TestSessions, func(s *TestSession) bool { return s.ID == c.PathValue("session") && !s.Closed })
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

// history holds only the user's side, so tool calls must be found in the log.
func history(c *call) (int, any) {
	messages := []object{}
	for _, turn := range c.agent.turns {
		if turn.Thread == c.URL.Query().Get("threadId") {
			messages = append(messages, object{"role": "user", "content": []object{{"type": "text", "text": turn.Text}}})
		}
	}
	return ok(messages)
}

func sessionChat(c *call, _ *TestSession) (int, any) {
	var body struct{ Prompt, ThreadID string }
	c.decode(&body)
	turn := Turn{AgentID: c.agent.ID, Text: body.Prompt, Thread: body.ThreadID}
	turn.Version, _ = strconv.Atoi(c.PathValue("version"))
	c.agent.turns = append(c.agent.turns, turn)
	respond := c.platform.responder
	return ok(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		reply := respond(turn)
		c.platform.log(turn.AgentID, reply.Logs)
		if reply.Error != "" {
			w.WriteHeader(http.StatusBadGateway)
		}
		_ = json.NewEncoder(w).Encode(object{"text": reply.Text, "message": reply.Error}) // the client may have gone
	}))
}
