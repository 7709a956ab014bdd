package redact

import (
	"io"
	"time"
)

const (
	// wordWait is how long the last word waits for the rest of it. The start of a
	// known secret waits for secretWait, since other text hardly ever ends in one.
	wordWait   = 50 * time.Millisecond
	secretWait = 2 * time.Second
	// longestWord bounds what waits.
	longestWord = 4 << 10
	// contextSize is how much of the text that was passed on is searched again, for
	// the label or the start of a secret. longestSecret is that bound inside a secret.
	contextSize   = 512
	longestSecret = 32 << 10
)

// A Stream redacts text that arrives in pieces, in bounded memory. It passes on
// all but the last word at once. That word waits briefly, and a secret that goes
// on after the wait has shown less than shortestPart of its start.
type Stream struct {
	// Redactor may be replaced between writes.
	Redactor Redactor

	out io.Writer
	// text is the context, and from its place sent, what has not been passed on.
	text []byte
	sent int
	// marked is set if a Mark was the last thing passed on.
	marked bool
	due    time.Time
	clean  []byte
}

// NewStream returns a stream that writes to out.
func NewStream(r Redactor, out io.Writer) *Stream { return &Stream{Redactor: r, out: out} }

// Write takes the next piece. The caller must Flush when that is Due.
func (s *Stream) Write(piece []byte) (int, error) {
	s.text = append(s.text, piece...)
	text := string(s.text)
	word := len(text)
	for word > max(s.sent, len(text)-longestWord) && !endsWord(text[word-1]) {
		word--
	}
	started := s.Redactor.known.unfinished(text)
	end := max(s.sent, min(word, len(text)-started))
	switch soon := time.Now().Add(wordWait); {
	case end == len(text):
		s.due = time.Time{}
	case started > 0:
		s.due = time.Now().Add(secretWait)
	case end > s.sent || s.due.IsZero() || s.due.After(soon): // a word that keeps growing keeps its time
		s.due = soon
	}
	return len(piece), s.pass(text, end)
}

func endsWord(b byte) bool { return b == ' ' || b == '\n' || b == '\r' || b == '\t' }

// Due returns when the text that waits must be flushed. It is zero if none waits.
func (s *Stream) Due() time.Time { return s.due }

// Flush passes on the text that waits. The stream can go on afterwards.
func (s *Stream) Flush() error {
	s.due = time.Time{}
	return s.pass(string(s.text), len(s.text))
}

// Waiting returns the text that has not been passed on, as it was written.
func (s *Stream) Waiting() []byte { return s.text[s.sent:] }

// pass writes text up to end, without its secrets.
func (s *Stream) pass(text string, end int) error {
	if end == s.sent {
		return nil
	}
	s.clean = s.clean[:0]
	done, keep := s.sent, end-contextSize
	for _, found := range s.Redactor.find(text) {
		if found.end <= done || found.start >= end {
			continue
		}
		if found.start > done || !s.marked {
			s.clean = append(append(s.clean, text[done:max(done, found.start)]...), Mark...)
		}
		done, s.marked = min(found.end, end), true
		if done == end {
			keep = max(found.start-contextSize, end-longestSecret)
		}
	}
	if done < end {
		s.clean, s.marked = append(s.clean, text[done:end]...), false
	}
	_, err := s.out.Write(s.clean)
	keep = max(keep, 0)
	s.text, s.sent = append(s.text[:0], text[keep:]...), end-keep
	return err
}
