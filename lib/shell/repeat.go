package shell

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// costlyRuns remembers the scripts that were much work to follow. A script in a new shell
// changes nothing but its output and files, so the same run again needs only those.
type costlyRuns struct {
	// keysRead holds, for the text of each, the keys that its runs have looked at.
	keysRead map[string]map[key]bool
	runs     map[runKey]*costlyRun
	// repeatedWrites counts the writes of runs that differ from an earlier one in nothing that may lead on.
	repeatedWrites int
	// mattered counts the texts and commands that mattered. A run that has one is always followed.
	mattered int
}

// A runKey holds what a run depends on, beside the files, and what the observer is told of its commands.
type runKey struct {
	path, text, inputs string
	top                *Top
	dialect            Dialect
	speculations       int

	brief, guessed, remote, inFile, captured, heard bool
}

type costlyRun struct {
	printed stream
	writes  []write
	open    map[key]bool
	// newWrites is the count of new writes at its end. After another, it may read something else.
	newWrites int
}

// noteWrite records a write, unless it is to a pipe, which has a new name each time.
// A guess at a file whose name is not known is new only once.
func (w *walker) noteWrite(place string, v *version) {
	if strings.HasPrefix(place, pipePrefix) {
		return
	}
	w.disk.writes = append(w.disk.writes, write{place, v})
	if w.guessed && strings.Contains(place, hole) && v.earlier != nil {
		w.repeatedWrites++
	}
}

func (w *walker) newWrites() int { return len(w.disk.writes) - w.repeatedWrites }

// unlessRepeated follows a script in a new shell, unless it is costly and was followed with the same inputs.
func (w *walker) unlessRepeated(file File, dialect Dialect, args []Word, follow func()) {
	keys := w.keysRead[file.Text.text]
	if from := w.stepsTaken; keys == nil || w.stdin != nil || file.Text.origin != "" {
		if follow(); keys == nil && w.stepsTaken-from > exactSteps {
			w.keysRead[file.Text.text] = map[key]bool{}
		}
		return
	}
	in := w.inputsOf(file.Text.text, args)
	k := runKey{
		path: file.Path, text: file.Text.text, inputs: in.known, top: w.top, dialect: dialect,
		speculations: w.speculations, brief: w.guessing.steps > 0, guessed: w.guessed || file.Guessed,
		remote: w.remote, inFile: w.inFile, captured: w.captured, heard: w.stdout != nil,
	}
	if earlier := w.runs[k]; earlier != nil && earlier.newWrites == w.newWrites() && earlier.covers(in.open) {
		w.replay(earlier)
		return
	}
	out, parts, writes, newWrites := w.stdout, 0, len(w.disk.writes), w.newWrites()
	if out != nil {
		parts = len(out.parts)
	}
	mattered := w.mattered
	if w.store.noting(keys, follow); w.mattered != mattered {
		return
	}
	run := &costlyRun{printed: unknownText, writes: w.disk.writes[writes:], open: map[key]bool{}}
	if out != nil {
		printed := out.parts[parts:]
		run.printed = w.once(func() Word {
			text := joinStreams(printed, w.spend)
			if text.Known() {
				return text
			}
			return MadeFrom(text) // if it is run, that is a guess, which is made once
		})
	}
	in = w.inputsOf(file.Text.text, args) // it may have looked at more
	if k.inputs = in.known; w.runs[k] != nil && w.runs[k].newWrites == newWrites {
		run.open = w.runs[k].open
	}
	for _, name := range in.open {
		run.open[name] = true
	}
	if !w.isFirst("run " + in.leading) {
		w.repeatedWrites = len(w.disk.writes) - newWrites
	}
	run.newWrites, w.runs[k] = w.newWrites(), run
}

// replay prints what a run did, and makes possible again what it put in place of a file's text.
// What it added to a file is still there.
func (w *walker) replay(run *costlyRun) {
	w.print(run.printed)
	contents := map[string][]stream{}
	for _, write := range run.writes {
		if parts, replaced := contents[write.place]; replaced && write.version.adds {
			contents[write.place] = slices.Concat(parts, write.version.parts)
		} else if !write.version.adds {
			contents[write.place] = write.version.parts
		}
	}
	for place, parts := range contents {
		again := sink{parts: slices.Clip(parts), branch: &branch{closed: true}, spend: w.spend}
		w.disk.written[place] = &version{sink: again, earlier: w.disk.written[place]}
	}
	w.store.work += len(run.writes)
}

// The inputs of a run are its arguments, and the values of the keys that it looks at.
type inputs struct {
	// known is all of their known text, and leading the arguments and the values that may lead on.
	known, leading string
	// open holds the keys that may also have a value of which nothing is known.
	open []key
}

func (w *walker) inputsOf(script string, args []Word) inputs {
	var in inputs
	var known, leading []string
	goesBack := strings.Contains(script, "OLDPWD") || strings.Contains(script, "cd -")
	for k := range w.keysRead[script] {
		values := w.store.get(k)
		if k == paramsKey || k == zeroKey || k.name == "OLDPWD" && !goesBack {
			continue
		}
		for _, v := range values {
			joined := Join(v.words, "\x01")
			if v.state == inherited || joined.text != "" && strings.Trim(joined.text, hole) == "" {
				if in.open = append(in.open, k); joined.origin == "" {
					continue
				}
				joined.text = hole
			}
			text := fmt.Sprintf("%v %v %p %s", k, v.state, v.function, cmp.Or(joined.origin, joined.text))
			if joined.origin != "" && joined.text != hole {
				text += "\x01" + joined.text
			}
			if known = append(known, text); w.mayLeadOn(joined.text) || w.mayLeadOn(joined.origin) {
				leading = append(leading, text)
			}
		}
	}
	joined := Join(args, "\x01")
	asText := func(values []string) string {
		slices.Sort(values)
		return strings.Join(append(slices.Compact(values), joined.text, joined.origin), "\x02")
	}
	in.known, in.leading = asText(known), asText(leading)
	w.store.work += len(in.known) / bytesPerStep
	return in
}

// covers reports whether each of some keys was open in this run, or in an earlier one with its known inputs.
func (run *costlyRun) covers(open []key) bool {
	return !slices.ContainsFunc(open, func(k key) bool { return !run.open[k] })
}
