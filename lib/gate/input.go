package gate

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"sync"
	"sync/atomic"

	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/luacli"
	"lua-agent-builder/lib/toolcall"
)

// maxPayload is above the largest command that is analysed, with room for
// JSON's escapes, and keeps the decoder's memory small.
const maxPayload = 12 << 20

// A watchedInput passes a payload through, and notes whether its command names
// lua-cli. That holds for a payload that is damaged, unfinished or of any size.
// Only the command counts: the payload's paths often hold "lua".
type watchedInput struct {
	from     io.Reader
	size     int
	tooLarge atomic.Bool

	mu    sync.Mutex
	stage stage
	// pending is the end of what was read, which the next read may go on from.
	pending []byte
	escaped bool
	named   bool
}

type stage int

const (
	beforeKey stage = iota
	beforeValue
	inValue
	afterValue
)

var errTooLarge = errors.New("the payload is too large")

// read decodes the input. Past the limit it reads on to the command's end.
func (w *watchedInput) read(client Client, env host.Env) (toolcall.Call, error) {
	call, err := client.Read(w, env)
	if w.tooLarge.Load() {
		for chunk := make([]byte, 1<<20); !w.ended() && !w.namesCLI(); {
			n, err := w.from.Read(chunk)
			if w.watch(chunk[:n]); err != nil {
				w.end()
			}
		}
	}
	if err != nil {
		return call, errors.New("its input is damaged") // the decoder's message may quote it
	}
	return call, nil
}

func (w *watchedInput) Read(p []byte) (int, error) {
	if w.size > maxPayload {
		w.tooLarge.Store(true)
		return 0, errTooLarge
	}
	n, err := w.from.Read(p)
	w.size += n
	w.watch(p[:n])
	return n, err
}

func (w *watchedInput) watch(data []byte) {
	const key, longestWord = `"command"`, 64
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.stage == beforeKey {
		data = append(w.pending, data...)
		_, after, found := bytes.Cut(data, []byte(key))
		if w.pending = nil; !found {
			w.pending = bytes.Clone(data[max(0, len(data)-len(key)):])
			return
		}
		data, w.stage = after, beforeValue
	}
	if w.stage == beforeValue {
		_, after, found := bytes.Cut(data, []byte(`"`))
		if !found {
			return
		}
		data, w.stage = after, inValue
	}
	if w.stage != inValue {
		return
	}
	for i, c := range data {
		if c == '"' && !w.escaped {
			data, w.stage = data[:i], afterValue
			break
		}
		w.escaped = c == '\\' && !w.escaped
	}
	// The last word may go on in the next read, so it waits.
	text := slices.Concat(w.pending, data)
	cut := bytes.LastIndexByte(text, ' ') + 1
	scanned := text[:cut]
	if len(text)-cut > longestWord {
		cut, scanned = len(text)-longestWord, text
	}
	w.named = w.named || luacli.Named(string(scanned))
	w.pending = bytes.Clone(text[cut:])
}

func (w *watchedInput) end() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.stage = afterValue
}

func (w *watchedInput) ended() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.stage == afterValue
}

func (w *watchedInput) namesCLI() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.named || w.stage >= inValue && luacli.Named(string(w.pending))
}
