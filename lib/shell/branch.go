package shell

import "math"

// A status is what is known of an exit status.
type status uint8

const (
	unsure status = iota
	success
	failure
)

func statusOf(ok bool) status {
	if ok {
		return success
	}
	return failure
}

func (s status) not() status { return [...]status{unsure, failure, success}[s] }

// A halt is a way to leave the statements in hand. Greater leaves more.
type halt uint8

const (
	running halt = iota
	continuing
	breaking
	returning
	exiting
)

const noJump = math.MaxInt

// A branch is a stretch of statements that may or may not run. Once it is
// closed, what it printed or wrote is no longer certain.
type branch struct{ closed bool }

// A fork gathers the outcomes of branches of which exactly one runs.
type fork struct {
	w        *walker
	outer    *branch
	mark     int
	outcomes []map[key][]value
	count    int
	status   status
	// least is the halt that all branches share; jumped says that one has a halt.
	least  halt
	jumped bool
}

func (w *walker) fork() fork { return fork{w: w, outer: w.branch, mark: w.store.mark()} }

// add follows one branch.
func (f *fork) add(run func() status) {
	f.w.branch = &branch{}
	f.end(run())
}

func (f *fork) end(result status) {
	w := f.w
	w.branch.closed, w.branch = true, f.outer
	outcome := w.store.undo(f.mark)
	if w.jump != noJump {
		w.jump = min(w.jump, f.mark)
	}
	if w.halt != exiting {
		f.outcomes = append(f.outcomes, outcome)
		f.jumped = f.jumped || w.halt != running
	}
	if f.count == 0 {
		f.status, f.least = result, w.halt
	} else if f.least = min(f.least, w.halt); f.status != result {
		f.status = unsure
	}
	f.count++
	w.halt = running
}

// join merges the outcomes.
func (f *fork) join() status {
	w := f.w
	w.store.merge(f.outcomes)
	if w.halt = f.least; f.jumped {
		w.jump = min(w.jump, w.store.mark())
	}
	return f.status
}

// either follows two branches of which exactly one runs.
func (w *walker) either(a, b func() status) status {
	f := w.fork()
	f.add(a)
	f.add(b)
	return f.join()
}

// maybe follows what may not run at all.
func (w *walker) maybe(run func() status) {
	w.either(run, func() status { return unsure })
}

// landing follows a loop or a function. Where it may have been left early,
// the values from that moment stay possible.
func (w *walker) landing(run func()) {
	outer := w.jump
	w.jump = noJump
	run()
	if w.jump != noJump {
		w.store.weaken(min(w.jump, w.store.mark()))
	}
	w.jump = min(w.jump, outer) // it may have been a jump out of more
}

// apart follows statements in a subshell, whose changes to the shell are lost.
func (w *walker) apart(run func() status) status {
	saved, mark, jump, traps := w.scope, w.store.mark(), w.jump, len(w.traps)
	w.jump, w.locals = noJump, nil
	result := run()
	w.runTraps(traps)
	w.store.undo(mark)
	w.scope, w.jump, w.halt = saved, jump, running
	return result
}

// choices is an odometer over the readings of one command.
type choices struct {
	digits []digit
	next   int
	// outer is the branch around the command.
	outer *branch
}

type digit struct{ picked, of int }

// readings follows run once for each combination of the choices that it makes.
func (w *walker) readings(run func() status) status {
	c := choices{outer: w.branch}
	outer, f := w.choices, w.fork()
	w.choices = &c
	result := run()
	if len(c.digits) > 0 {
		for f.end(result); c.advance(); {
			f.add(run)
		}
		result = f.join()
	}
	w.choices = outer
	return result
}

func (c *choices) advance() bool {
	c.next = 0
	for len(c.digits) > 0 {
		last := &c.digits[len(c.digits)-1]
		if last.picked++; last.picked < last.of {
			return true
		}
		c.digits = c.digits[:len(c.digits)-1]
	}
	return false
}

// choose picks one of n options for this reading. It fails when the command
// would have too many readings.
func (w *walker) choose(n int) (int, bool) {
	c := w.choices
	if n == 1 {
		return 0, true
	}
	if c.next == len(c.digits) {
		total := n
		for _, d := range c.digits {
			total *= d.of
		}
		if total > w.store.most && (len(c.digits) > 0 || n > MaxValues) {
			return 0, false
		}
		c.digits = append(c.digits, digit{0, n})
	}
	if w.branch == c.outer {
		w.branch = &branch{}
	}
	d := c.digits[c.next]
	c.next++
	return min(d.picked, n-1), true
}

// pick returns the value that a key has in this reading, and holds it to that.
func (w *walker) pick(k key) value {
	values := w.store.get(k)
	if len(values) == 1 {
		return values[0]
	}
	i, ok := w.choose(len(values))
	if !ok {
		return w.store.summary(values)
	}
	w.store.set(k, values[i])
	return values[i]
}
