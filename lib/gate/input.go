package gate

import (
	"errors"
	"io"
	"slices"
	"sync"

	"lua-agent-builder/lib/host"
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

	mu   sync.Mutex
	size int
	// key is the last string before a colon, until its value ends.
	key string
	// text is the string in hand, without escapes: the start of any, or what is not yet searched of a watched one.
	text              []byte
	inString, escaped bool
	// digits counts what is left of a \u escape.
	digits int
	// unsearched holds the watched strings that have ended. Only a failure needs them searched.
	unsearched []watched
	found      sighting
}

type watched struct {
	key  string
	text []byte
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
	for chunk := make([]byte, 64<<10); w.found.tooLarge && !w.found.whole && !w.found.named; {
		if _, err := w.Read(chunk); err != nil {
			break
		}
	}
	return call, errors.New("its input is damaged") // the decoder's message may quote it
}

func (w *watchedInput) Read(p []byte) (int, error) {
	const longestTerm, searchEvery = 64, 1 << 20
	n, err := w.from.Read(p)
	w.mu.Lock()
	defer w.mu.Unlock()
	isWatched := w.isWatched()
	for _, c := range p[:n] {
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
				w.unsearched, w.text, w.found.whole = append(w.unsearched, watched{w.key, w.text}), nil, true
			}
		default:
			if c = w.unescaped(c); isWatched || len(w.text) < longestTerm {
				w.text = append(w.text, c)
			}
		}
	}
	if len(w.text) > searchEvery { // its end is kept, since a word may go on in the next read
		w.found.named = w.found.named || watched{w.key, append(w.text, '_')}.names()
		w.text = append(append(w.text[:0], '_'), w.text[len(w.text)-longestTerm:]...)
	}
	w.size += n
	w.found.tooLarge = w.size >= maxPayload
	return n, err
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

func (v watched) names() bool {
	if text.Listed(PathKeys, v.key) {
		return PathTerms().In(string(v.text))
	}
	return Terms().In(string(v.text))
}

func (w *watchedInput) seen() sighting {
	w.mu.Lock()
	defer w.mu.Unlock()
	found := w.found
	found.named = found.named || slices.ContainsFunc(w.unsearched, watched.names) ||
		w.isWatched() && watched{w.key, w.text}.names()
	return found
}
