package gate

import (
	"errors"
	"io"
	"sync"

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
	from io.Reader

	mu sync.Mutex
	// text is the string in hand: the start of any, or what is not yet searched of the command.
	text                                  []byte
	size                                  int
	inString, escaped, inCommand, isValue bool
	named, ended                          bool
}

// read decodes the input. Past the limit it reads on to the command's end.
func (w *watchedInput) read(client Client, env host.Env) (toolcall.Call, error) {
	call, err := client.Read(io.LimitReader(w, maxPayload), env)
	if err == nil {
		return call, nil
	}
	for chunk := make([]byte, 64<<10); w.size >= maxPayload && !w.ended && !w.named; {
		if _, err := w.Read(chunk); err != nil {
			break
		}
	}
	return call, errors.New("its input is damaged") // the decoder's message may quote it
}

func (w *watchedInput) Read(p []byte) (int, error) {
	const longestKey, searchEvery = 32, 64 << 10
	n, err := w.from.Read(p)
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, c := range p[:n] {
		switch {
		case w.ended:
		case c == '"' && !w.inString:
			w.inString, w.inCommand, w.text = true, w.isValue && string(w.text) == "command", w.text[:0]
		case c == '"' && !w.escaped:
			w.inString, w.isValue, w.ended = false, false, w.inCommand
		case !w.inString:
			w.isValue = c == ':' || w.isValue && c <= ' '
		case w.inCommand || len(w.text) < longestKey:
			w.text = append(w.text, c)
		}
		w.escaped = c == '\\' && !w.escaped
	}
	if len(w.text) > searchEvery { // the last word may go on in the next read, so it is kept
		w.named = w.named || luacli.Named(string(w.text)+"_")
		w.text = append(append(w.text[:0], '_'), w.text[len(w.text)-longestKey:]...)
	}
	w.size, w.ended = w.size+n, w.ended || err != nil
	return n, err
}

// found says what is known of the command so far.
func (w *watchedInput) found() (named, ended, tooLarge bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.named || w.inCommand && luacli.Named(string(w.text)), w.ended, w.size >= maxPayload
}
