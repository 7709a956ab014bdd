package shell

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"lua-agent-builder/lib/host"
	"lua-agent-builder/lib/shell/reach"
)

// Most work goes into files that can reach nothing that matters. So once a line has cost a
// little, all that it may lead to is scanned. If none of that may matter, the line is quiet,
// and its files are followed no further. The line's own text is always followed.
const (
	// quietSteps is what a line may cost before the scan.
	quietSteps = 1500
	// laterSteps is what a quiet line may spend on what follows a script that was cut short: on the
	// files of each later command of its own, and maxRenewals times on the rest of another script.
	laterSteps  = 300
	maxRenewals = 4
	// parsedPerStep is how many bytes cost as much to parse as a step.
	parsedPerStep = 16
	// For each step so far, a scan may cost scannedPerStep bytes in all, and largestPerStep in one file.
	// Many lines end by themselves sooner than a generated script can be read.
	scannedPerStep = 1500
	largestPerStep = 150
)

type quiet struct {
	// until is the count of steps past which files are followed only if the line is not quiet.
	until, renewals int
	scan            *reach.Scan
	// files is how many files the analysis had read and run at the last scan.
	files int
	// code holds the shell text since then that is no file's own, such as that of an eval.
	code []string
}

// isQuiet scans the line, and the files that were read since the last scan. If the scan cannot
// afford to finish, it goes on when the steps have doubled.
func (w *walker) isQuiet(steps int) bool {
	q := &w.quiet
	if q.scan == nil && w.Observer.Cares(w.command) {
		q.until = math.MaxInt
		return false
	}
	if q.scan == nil {
		if w.Costly != nil {
			w.Costly()
		}
		q.scan = &reach.Scan{
			Dir: w.Dir, Root: cmp.Or(host.Repository(w.Dir), w.Getenv("CLAUDE_PROJECT_DIR"), w.Dir),
			Home: w.Getenv("HOME"), IsInstalled: w.isInstalledAt,
			MayMatter: w.Observer.MayMatter, Cares: w.Observer.Cares,
			Read: func(path string, size int64) string {
				return readText(path, size).Text("")
			},
		}
		q.scan.Add("", w.command)
	}
	if files := w.filesRead + len(w.run); q.files != files {
		q.files = files
		for _, path := range slices.Sorted(maps.Keys(w.texts)) {
			if text, known := w.texts[path].Literal(); known && w.run[path] {
				q.scan.Add(path, text)
			} else if known {
				q.scan.AddData(path, text)
			}
		}
	}
	for _, text := range q.code {
		q.scan.Add("", text)
	}
	q.code = nil
	matters, done := q.scan.Matters(steps*scannedPerStep, steps*largestPerStep)
	if matters {
		q.until = math.MaxInt
	} else if !done {
		q.until = w.stepsTaken + w.store.work + steps
	}
	return done && !matters
}

func (w *walker) stopIfQuiet() {
	if steps := w.stepsTaken + w.store.work; steps > w.quiet.until && w.inFile && w.isQuiet(max(steps, quietSteps)) {
		panic(limit{extent: endsFiles})
	}
}

// beforeJudging counts a long list of arguments, each of which the observer may look up on the disk.
func (w *walker) beforeJudging(args []Word) {
	const many, stepsEach = 32, 10
	if len(args) > many && w.inFile && w.quiet.until != math.MaxInt {
		w.quiet.until -= len(args) * stepsEach
		w.stopIfQuiet()
	}
}

// isWorthParsing reports whether a text is the line's own, is within the steps that are left, or may matter.
func (w *walker) isWorthParsing(text string, src source) bool {
	if !w.inFile || w.quiet.until == math.MaxInt || w.scripts[scriptKey{text, w.dialect}] != nil {
		return true
	}
	if !src.onDisk {
		w.quiet.code = append(w.quiet.code, text)
	}
	cost := len(text) / parsedPerStep
	if w.stepsTaken+cost > w.quiet.until {
		return !w.isQuiet(w.stepsTaken + cost)
	}
	w.quiet.until -= cost
	return true
}

// untilQuiet follows a script. If the line turns out to be quiet, the one that started it may go on for a little.
func (w *walker) untilQuiet(follow func()) {
	if !w.inFile || w.quiet.renewals == maxRenewals {
		follow()
	} else if w.catching(endsFiles, follow) != nil && w.quiet.renewals < maxRenewals {
		w.quiet.until, w.quiet.renewals = w.stepsTaken+laterSteps, w.quiet.renewals+1
	}
}

// intoFiles follows a command that may lead from the line's own text into files, and reports whether it got through.
func (w *walker) intoFiles(follow func()) (whole bool) {
	if w.inFile {
		follow()
		return true
	}
	if whole = w.catching(endsFiles, follow) == nil; !whole {
		w.quiet.until = w.stepsTaken + laterSteps
	}
	return whole
}

// intoOwnFiles is intoFiles for a command that acts on the shell in hand.
func (w *walker) intoOwnFiles(follow func()) {
	params := w.store.get(paramsKey)
	if w.intoFiles(follow) {
		return
	}
	w.store.set(paramsKey, params...)
	for _, text := range w.texts {
		w.forgetAssigned(text.text)
	}
	w.setenv(anyVariable, unknownText())
}
