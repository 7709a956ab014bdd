package clients

// A hook cannot make Codex ask, but a prompt rule can, and rules see the command
// that a hook has rewritten. So an ask becomes a call of hooks/confirm, for which
// setup has written such a rule.
//
// That the rule's file exists does not prove that this session has loaded it. The
// proof is the ticket: a file that is made only when Codex announces its dialog for
// that very call, and without which hooks/confirm runs nothing.

import (
	"bytes"
	"crypto/rand"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"
	words "mvdan.cc/sh/v3/shell"

	"lua-agent-builder/lib/hook"
	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/setup"
)

// keepTickets is when a ticket is taken to be left over from a dialog that got a No.
const keepTickets = 24 * time.Hour

// A confirmation is a command, wrapped so that Codex asks about it.
type confirmation struct {
	program                 []string
	ticket, reason, command string
}

func (h Hook) ticketsDir() string { return filepath.Join(h.Environ.StateDir(), "dialogs") }

func (h Hook) newConfirmation(reason, command string) confirmation {
	program, _ := setup.ConfirmWords(h.Environ)
	// The dialog shows the line as it is, so the reason gets lines of its own and no quote to escape.
	reason = "\n\n" + strings.ReplaceAll(reason, "'", "’") + "\n\n"
	return confirmation{program, filepath.Join(h.ticketsDir(), rand.Text()), reason, command}
}

// String returns the command line. Codex applies no rule to a word with a backslash outside quotes.
func (c confirmation) String() string {
	argv := slices.Concat(c.program, []string{c.ticket, c.reason, c.command})
	for i := 1; i < len(argv); i++ {
		argv[i] = "'" + strings.ReplaceAll(argv[i], "'", `'"'"'`) + "'"
	}
	return strings.Join(argv, " ")
}

// parseConfirmation is the reverse of String.
func (h Hook) parseConfirmation(line string) (confirmation, bool) {
	if h.Client != host.Codex || !strings.HasPrefix(line, "sh '") {
		return confirmation{}, false
	}
	program, _ := setup.ConfirmWords(h.Environ)
	argv, err := words.Fields(line, func(string) string { return "" })
	if err != nil || len(argv) != len(program)+3 || !slices.Equal(argv[:len(program)], program) {
		return confirmation{}, false
	}
	argv = argv[len(program):]
	return confirmation{program, argv[0], argv[1], argv[2]}, filepath.Dir(argv[0]) == h.ticketsDir()
}

// noteDialog makes the ticket, if the dialog is about a confirmation.
func (h Hook) noteDialog(line string) error {
	c, ok := h.parseConfirmation(line)
	if !ok {
		return nil
	}
	host.Sweep(h.ticketsDir(), keepTickets)
	return host.WriteFile(c.ticket, nil, host.Private)
}

// end takes the ticket away. The script cannot, since Codex's sandbox may not write there.
func (c confirmation) end() { os.Remove(c.ticket) }

// whyNoDialog says why a dialog about a call would not reach a person, or "" if it would.
func (h Hook) whyNoDialog(message hook.Message) string {
	if message.Command == "" || message.Files != nil {
		return "it has no rule that prompts for an edit"
	}
	if _, written := setup.ConfirmWords(h.Environ); !written {
		return "its prompt rule is missing (`lua-builder setup codex` writes it)"
	}
	session, turn := readTranscript(message.Transcript)
	switch {
	case session.Get("source").Str == "exec":
		return "`codex exec` shows no dialog"
	case turn.Get("approval_policy").Str == "never":
		return "its approval policy is never"
	case !turn.Get("approvals_reviewer").Exists() || h.Environ.StateDir() == "":
		return "it is not known who answers its dialogs"
	case turn.Get("approvals_reviewer").Str != "user":
		return "a model reviews its approvals"
	}
	return ""
}

// readTranscript returns the settings of a session and of its latest turn. What is not found does not exist.
func readTranscript(path string) (session, turn gjson.Result) {
	const head, chunk, farthest = 64 << 10, 1 << 20, 64 << 20
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return session, turn
	}
	file, err := os.Open(path)
	if err != nil {
		return session, turn
	}
	defer file.Close()
	read := func(offset, size int64) []byte {
		data, _ := io.ReadAll(io.NewSectionReader(file, offset, size))
		return data
	}
	session = lastEntry(read(0, head), "session_meta")
	// The chunks overlap, so that an entry that starts in one ends in it.
	for end := info.Size(); end > 0 && info.Size()-end < farthest && !turn.Exists(); end -= chunk {
		start := max(end-chunk, 0)
		turn = lastEntry(read(start, end-start+head), "turn_context")
	}
	return session, turn
}

// lastEntry returns the payload of the last entry of a type. Text from the
// conversation cannot pose as one, because its quotes are escaped.
func lastEntry(lines []byte, kind string) gjson.Result {
	mark := []byte(`,"type":"` + kind + `","payload":`)
	at := bytes.LastIndex(lines, mark)
	if at < 0 {
		return gjson.Result{}
	}
	line, _, _ := bytes.Cut(lines[at+len(mark):], []byte("\n"))
	return gjson.ParseBytes(line)
}
