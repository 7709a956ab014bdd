package shell

import (
	"slices"
	"time"
)

// The limits of one text: the command line, a file, or the code of a new shell.
// Past one, its lines are tried one by one, and the analysis goes on after it.
const (
	// MaxText is its size, in bytes.
	MaxText = 4 << 20
	// maxTextSteps is how many statements and words it may have evaluated, beside one for each of its bytes.
	maxTextSteps = 200_000
	// maxExpansion is how many bytes its expansions may make.
	maxExpansion = 48 << 20
	// maxDepth is how many shells, scripts, wrappers and functions may nest.
	maxDepth = 100
)

// The limits of a whole analysis, beside its deadline.
const (
	maxFiles   = 10_000
	maxFolders = 50_000
	maxSteps   = 4_000_000
	// extraTime and extraSteps are for trying the command line's lines once those are spent.
	extraTime  = 300 * time.Millisecond
	extraSteps = 200_000
)

// Past these limits the analysis is less exact, and goes on.
const (
	// MaxValues is how many values a variable, or readings a command, may have.
	MaxValues = 64
	// MaxMatches is how many words a glob or a brace expansion may make.
	MaxMatches = 1024
	// maxRecursion is how often a function or script is followed into itself.
	maxRecursion = 3
	// maxCostlyRuns is how often a script that does not matter is too much work before it is salvaged at once.
	maxCostlyRuns = 4
	// exactSteps is what a statement at the top of a text may spend before it is skimmed
	// instead, and a loop a third of it. Each is renewed for as long as it leads to new files.
	exactSteps = 2500
	// exactStepsWithCare takes its place in a text that matters, where a skim may raise a question.
	exactStepsWithCare = 20_000
	// stepsPerItem is added for each item of a loop that is inside no other.
	stepsPerItem = 100
)

// bytesPerStep is how much text costs as much to make as a step.
const bytesPerStep = 128

type budget struct {
	stepsTaken, lookedAt, depth, streamDepth int
	// guessing is the budget of the guess in hand, and guessedSteps what earlier ones spent.
	guessing     attempt
	guessedSteps int
	share
}

// A share is the budget of the text in hand.
type share struct {
	ownSteps, allowed, granted, bytesMade int
	// size is that of the text, or of the largest file that it has read.
	size int
	// owner is the source whose budget this is, if it is shell text.
	owner *source
	// recipes are the texts in other languages that its commands come from.
	recipes *[]string

	attempt attempt
	// skim is set while its statements are skimmed.
	skim *skim
}

// An attempt is the budget for following some statements exactly. The zero value has no end.
type attempt struct {
	steps int
	// from and files are the counts of steps and files when it began, or was last renewed.
	from, files int
	inLoop      bool
	// atMost, if set, may raise the steps once they are spent.
	atMost func() int
}

// A limit is the panic that ends the following of a text, or an attempt.
type limit struct {
	why    string
	extent extent
	// blind is set when files are left unread, and nothing says what they hold.
	blind bool
}

// An extent says what a limit ends.
type extent int

const (
	endsText extent = iota
	endsAttempt
	endsGuess
	endsFiles
	endsAnalysis
)

func (w *walker) expired() bool { return !w.Deadline.IsZero() && time.Now().After(w.Deadline) }

func (w *walker) step() {
	const stepsPerLook = 64 // at the clock
	cost := 1 + w.store.work
	w.stepsTaken, w.ownSteps, w.store.work = w.stepsTaken+cost, w.ownSteps+cost, 0
	if w.stepsTaken >= w.lookedAt+stepsPerLook {
		if w.lookedAt = w.stepsTaken; w.stepsTaken > maxSteps || w.expired() {
			panic(limit{why: "it takes too long to follow", extent: endsAnalysis, blind: w.filesRead > 0})
		}
	}
	w.stopIfQuiet()
	if w.guessing.isSpent(w) {
		panic(limit{extent: endsGuess})
	}
	if w.attempt.isSpent(w) {
		panic(limit{extent: endsAttempt})
	}
	if w.ownSteps > w.allowed+w.size {
		panic(limit{why: "it takes too many steps to follow"})
	}
}

// isSpent renews an attempt that has led to a new file.
func (a *attempt) isSpent(w *walker) bool {
	if a.steps == 0 || w.stepsTaken <= a.from+a.steps {
		return false
	}
	if atMost := a.atMost; atMost != nil {
		a.steps, a.atMost = max(a.steps, atMost()), nil
		return a.isSpent(w)
	}
	spent := w.filesRead == a.files
	a.from, a.files = w.stepsTaken, w.filesRead
	return spent
}

func (w *walker) spend(bytes int) {
	w.store.work += bytes / bytesPerStep
	if w.bytesMade += bytes; w.bytesMade > maxExpansion {
		panic(limit{why: "it expands to too much text"})
	}
}

// catching follows something, and returns the limit that ended it, if that is
// of the given extent. Each value that it had given a variable stays possible.
func (w *walker) catching(extent extent, follow func()) (reached *limit) {
	scope, control, depth, streamDepth, mark := w.scope, w.control, w.depth, w.streamDepth, w.store.mark()
	named := len(w.namedInOrder)
	defer func() {
		caught := recover()
		if stop, ok := caught.(limit); ok && (stop.extent == extent || extent == endsAnalysis) {
			w.scope, w.control, w.depth, w.streamDepth = scope, control, depth, streamDepth
			w.store.weaken(min(mark, w.store.mark()))
			w.store.work, reached = 0, &stop
			for _, name := range w.namedInOrder[named:] {
				delete(w.named, name)
			}
			w.namedInOrder = w.namedInOrder[:named]
			w.printUnknown()
		} else if caught != nil {
			panic(caught)
		}
	}()
	follow()
	return nil
}

// separately follows a text on a budget of its own, and returns the limit that it reached, if any.
func (w *walker) separately(own share, follow func()) *limit {
	outer, most := w.share, w.store.most
	defer func() {
		granted := w.granted
		w.share, w.store.most = outer, most
		w.grant(granted)
	}()
	w.share, w.store.most = own, MaxValues
	return w.catching(endsText, follow)
}

// exactly follows something within so many steps, and reports whether they were enough.
func (w *walker) exactly(steps int, follow func()) bool {
	outer, granted := w.attempt, w.granted
	defer func() {
		outer.from += w.granted - granted
		w.attempt = outer
	}()
	w.attempt = attempt{steps: steps, from: w.stepsTaken, files: w.filesRead}
	return w.catching(endsAttempt, follow) == nil
}

// grant adds to the steps of the attempts in hand.
func (w *walker) grant(steps int) {
	w.attempt.from, w.granted = w.attempt.from+steps, w.granted+steps
}

// report tells the observer of a limit that kept some texts from being followed.
func (w *walker) report(reached *limit, texts ...string) {
	if reached.blind {
		w.Observer.Gap(Gap{Why: reached.why, Route: w.steps()})
		return
	}
	for _, text := range texts {
		w.gap(reached.why, text)
	}
}

// descend counts one level of nesting. The caller defers ascend.
func (w *walker) descend() {
	if w.depth++; w.depth > maxDepth {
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
