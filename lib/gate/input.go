package gate

import (
	"io"
	"sync"

	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/policy"
	"lua-agent-builder/lib/text"
	"lua-agent-builder/lib/toolcall"
)

// maxPayload is above the largest command that is analysed, with room for
// JSON's escapes, and keeps the decoder's memory small.
const maxPayload = 12 << 20

// The keys under which the clients send a command, and a path.
const (
	CommandKeys = "command toolArgs"
	PathKeys    = "file_path notebook_path dir_path path paths glob include_pattern"
)

// A watchedInput passes a payload through, and notes whether its command or path
// names something guarded. That holds for a payload that is damaged, unfinished or
// of any size. No other field counts: the session's folder often holds "lua".
type watchedInput struct {
	from io.Reader
	// terms gives what counts in a command.
	terms func() policy.Terms

	mu   sync.Mutex
	size int
	// unread is what scan has yet to read.
	unread []byte
	// key is the last string before a colon, until its value ends.
	key string
	// text is the string in hand, without escapes: the start of any, or what is not yet searched of a watched one.
	text              []byte
	inString, escaped bool
	// digits counts what is left of a \u escape.
	digits int
	found  sighting
}

// A sighting is what is known of a payload's command or path.
type sighting struct {
	// any is set once one has begun, and whole once one has ended.
	any, whole, named, tooLarge bool
}

// read decodes the input. Past the limit it reads on to the command's end.
func (w *watchedInput) read(client Client, env host.Env) (toolcall.Call, error) {
	call, err := client.Read(io.LimitReader(w, maxPayload), env)
	if err == nil {
		return call, nil
	}
	chunk := make([]byte, 64<<10)
	for seen := w.seen(); seen.tooLarge && !seen.whole && !seen.named; seen = w.seen() {
		if _, err := w.Read(chunk); err != nil {
			break
		}
	}
	return call, err
}

func (w *watchedInput) Read(p []byte) (int, error) {
	const mostUnread = 1 << 20
	n, err := w.from.Read(p)
	w.mu.Lock()
	defer w.mu.Unlock()
	w.size += n
	w.found.tooLarge = w.size >= maxPayload
	if w.unread = append(w.unread, p[:n]...); len(w.unread) > mostUnread {
		w.scan()
	}
	return n, err
}

// scan searches what has passed through. Only a failure needs that, so it is put off.
func (w *watchedInput) scan() {
	const longestTerm = 64
	isWatched := w.isWatched()
	for _, c := range w.unread {
		switch {
		case !w.inString:
			w.between(c)
			isWatched = w.isWatched()
		case w.digits > 0:
			w.digits--
		case c == '\\' && !w.escaped:
			w.escaped = true
		case c == '"' && !w.escaped:
			if w.inString = false; isWatched {
				w.found.named, w.found.whole = w.found.named || w.names(""), true
			}
		default:
			if c = w.unescaped(c); isWatched || len(w.text) < longestTerm {
				w.text = append(w.text, c)
			}
		}
	}
	w.unread = w.unread[:0]
	if w.isWatched() && len(w.text) > longestTerm { // its end is kept, since a word may go on in the next read
		w.found.named = w.found.named || w.names("_")
		w.text = append([]byte{'_'}, w.text[len(w.text)-longestTerm:]...)
	}
}

// between takes a byte outside any string.
func (w *watchedInput) between(c byte) {
	switch c {
	case '"':
		w.inString, w.text = true, w.text[:0]
		w.found.any = w.found.any || w.isWatched()
	case ':':
		w.key = string(w.text)
	case ',', '{', '}':
		w.key = ""
	}
}

// unescaped undoes an escape as far as the ends of words need it.
func (w *watchedInput) unescaped(c byte) byte {
	if !w.escaped {
		return c
	}
	if w.escaped = false; c == 'u' {
		w.digits = 4
	}
	if c == '\\' || c == '/' {
		return c
	}
	return ' '
}

func (w *watchedInput) isWatched() bool {
	return w.inString && w.key != "" && text.Listed(CommandKeys+" "+PathKeys, w.key)
}

// names reports whether the string in hand names something guarded, if it goes on with more.
func (w *watchedInput) names(more string) bool {
	if text.Listed(PathKeys, w.key) {
		return PathTerms().In(string(w.text) + more)
	}
	return w.terms().In(string(w.text) + more)
}

func (w *watchedInput) seen() sighting {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.scan()
	found := w.found
	found.named = found.named || w.isWatched() && w.names("")
	return found
}
