package clients

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"lua-agent-builder/test/need"
)

const (
	// hangLimit only ends a hang. It is far above what a busy machine needs.
	hangLimit = 5 * time.Minute
	poll      = 250 * time.Millisecond
	// keyInterval is how often a key is pressed again. A client drops one that comes too early.
	keyInterval = 1500 * time.Millisecond
)

// A terminal is a client in a pseudo-terminal. A tmux server of its own draws the
// screen, since a client sends only the characters that have changed.
type terminal struct {
	m      *machine
	socket string
	close  func()
}

func (m *machine) startTerminal(client *exec.Cmd) *terminal {
	m.t.Helper()
	need.Program(m.t, "tmux")
	dir, err := os.MkdirTemp("", "tmux-") // a socket's path must be short
	if err != nil {
		m.t.Fatal(err)
	}
	term := &terminal{m: m, socket: filepath.Join(dir, "socket")}
	settings := filepath.Join(dir, "settings")
	m.Write(settings, "set -g remain-on-exit on\nset -g escape-time 0\n")
	start := []string{"-f", settings, "new-session", "-d", "-x", "200", "-y", "100", "-P", "-F", "#{pane_pid}", "env"}
	pid := strings.TrimSpace(term.tmux(slices.Concat(start, client.Args)...))
	term.close = sync.OnceFunc(func() {
		m.Run("sh", "-c", "kill -KILL -"+pid)
		term.tmux("kill-server")
		os.RemoveAll(dir)
	})
	m.t.Cleanup(term.close)
	return term
}

func (term *terminal) tmux(args ...string) string {
	term.m.t.Helper()
	return term.m.Run("tmux", append([]string{"-u", "-S", term.socket}, args...)...).OK().Stdout
}

// text returns the screen as one line, without the borders of boxes.
func (term *terminal) text() string {
	return strings.Join(strings.Fields(strings.ReplaceAll(term.tmux("capture-pane", "-p"), "│", " ")), " ")
}

func (term *terminal) shows(text string) bool { return strings.Contains(term.text(), text) }

func (term *terminal) until(what string, done func() bool) {
	term.m.t.Helper()
	for deadline := time.Now().Add(hangLimit); !done(); time.Sleep(poll) {
		if time.Now().After(deadline) {
			term.m.t.Fatalf("waited in vain for %s. The screen:\n%s", what, term.text())
		}
	}
}

// await waits until the screen shows all of these texts at once.
func (term *terminal) await(texts ...string) {
	term.m.t.Helper()
	term.until(strings.Join(texts, ", "), func() bool {
		screen := term.text()
		return !slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(screen, text) })
	})
}

// answer presses a key for as long as the screen shows a question, until that has had its effect.
func (term *terminal) answer(question, key string, done func() bool) {
	term.m.t.Helper()
	var last time.Time
	term.until("the effect of "+key+" on "+question, func() bool {
		if done() {
			return true
		}
		if time.Since(last) > keyInterval && term.shows(question) {
			term.tmux("send-keys", key)
			last = time.Now()
		}
		return false
	})
}
