package shell

import (
	"slices"
	"time"
)

// The limits of an analysis. Reaching one is a Gap.
const (
	// MaxText is the size of a command line or of one file, in bytes.
	MaxText = 4 << 20
	// MaxDepth is how many shells, scripts, wrappers and functions may nest.
	MaxDepth = 100
	// MaxFiles is how many files are read.
	MaxFiles = 500
	// MaxSteps is how many statements and words are evaluated.
	MaxSteps = 2_000_000
	// MaxExpansion is how many bytes all expansions together may make.
	MaxExpansion = 48 << 20
)

// Past these limits a value becomes unknown, and the analysis goes on.
const (
	// MaxValues is how many values a variable, or readings a command, may have.
	MaxValues = 64
	// MaxMatches is how many words a glob or a brace expansion may make.
	MaxMatches = 1024
	// maxRecursion is how often a function or script is followed into itself.
	maxRecursion = 3
)

type budget struct {
	stepsTaken, lookedAt, bytesMade, depth, streamDepth int
	// texts holds the command line and every file that was read.
	texts []string
}

// A limit is the panic that ends an analysis.
type limit struct {
	why string
	// blind is set when files are left unread, and nothing says what they hold.
	blind bool
}

func (w *walker) recoverLimit() {
	switch reached := recover().(type) {
	case nil:
	case limit:
		if reached.blind {
			w.Observer.Gap(Gap{Why: reached.why})
		} else if at := slices.IndexFunc(w.texts, w.Observer.Cares); at >= 0 {
			w.Observer.Gap(Gap{Why: reached.why, Text: w.texts[at]})
		}
	default:
		panic(reached)
	}
}

func (w *walker) expired() bool { return !w.Deadline.IsZero() && time.Now().After(w.Deadline) }

func (w *walker) step() {
	const stepsPerLook = 64 // at the clock
	w.stepsTaken, w.store.work = w.stepsTaken+1+w.store.work, 0
	if w.stepsTaken > MaxSteps {
		panic(limit{why: "it takes too many steps to follow"})
	}
	if w.stepsTaken < w.lookedAt+stepsPerLook {
		return
	}
	if w.lookedAt = w.stepsTaken; w.expired() {
		panic(limit{why: "it takes too long to follow"})
	}
}

func (w *walker) spend(bytes int) {
	if w.bytesMade += bytes; w.bytesMade > MaxExpansion {
		panic(limit{why: "it expands to too much text"})
	}
}

// descend counts one level of nesting. The caller defers ascend.
func (w *walker) descend() {
	if w.depth++; w.depth > MaxDepth {
		panic(limit{why: "its commands are nested too deeply", blind: w.inFile})
	}
}

func (w *walker) ascend() { w.depth-- }

// gap reports text that could not be followed, if it may matter.
func (w *walker) gap(why, text string) {
	if w.Observer.Cares(text) {
		w.Observer.Gap(Gap{Why: why, Text: text, Route: w.steps()})
	}
}

// An activation is a function or script that is being followed.
type activation struct {
	name string
	args []Word
}

// enter follows a function or script, unless it is already being followed with
// the same arguments. Past a few rounds the arguments are taken as unknown, so
// that every recursion ends.
func (w *walker) enter(name string, args []Word, follow func(args []Word)) {
	rounds, repeats := 0, 0
	for _, a := range w.active {
		if a.name == name {
			rounds++
			if slices.EqualFunc(a.args, args, Word.Equal) {
				repeats++
			}
		}
	}
	switch {
	case repeats > 1 || rounds > maxRecursion: // once more, for what it set meanwhile
		return
	case rounds == maxRecursion:
		args = []Word{anyWords(Join(args, " "))}
	}
	w.active = append(w.active, activation{name, args})
	follow(args)
	w.active = w.active[:len(w.active)-1]
}

// anyWords returns any number of unknown arguments made from the given text.
func anyWords(from Word) Word {
	word := MadeFrom(from)
	word.splits = true
	return word
}
