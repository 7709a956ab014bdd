package vm

import (
	"fmt"
	"iter"
	"runtime"

	lua "github.com/yuin/gopher-lua"
)

const (
	// maxNesting bounds a chain of coroutines that have resumed each other.
	maxNesting = 200
	// minDepth is how deep calls can nest in any coroutine, however many there are.
	minDepth = 128
)

// A Status is what coroutine.status returns.
type Status string

// The statuses.
const (
	Suspended Status = "suspended"
	Running   Status = "running"
	Normal    Status = "normal"
	Dead      Status = "dead"
)

// A Coroutine runs in a goroutine of its own, so unlike gopher-lua's it can
// yield across pcall, a metamethod or an iterator.
type Coroutine struct {
	Status Status
	body   *lua.LFunction
	state  *coroutineState
}

// A coroutineState is the part of a coroutine that its goroutine holds. Since that is
// not the whole, a coroutine that the script has dropped can be collected.
type coroutineState struct {
	thread *lua.LState
	next   func() (struct{}, bool)
	yield  func(struct{}) bool
	// values go either way: into a resume, and out of a yield or a return.
	values  []lua.LValue
	failure lua.LValue
}

// NewCoroutine returns a coroutine that has not started.
func NewCoroutine(body *lua.LFunction) *Coroutine { return &Coroutine{Status: Suspended, body: body} }

func (co *Coroutine) String() string { return fmt.Sprintf("thread: %p", co) }

// Type makes a coroutine a Lua value.
func (*Coroutine) Type() lua.LValueType { return lua.LTThread }

// Current returns the coroutine that is running, or nil in the main thread.
func (m *Machine) Current() *Coroutine { return m.running }

// Resume runs a coroutine until it yields or ends. It returns its values, or
// else the value of its error.
func (m *Machine) Resume(co *Coroutine, arguments []lua.LValue) (values []lua.LValue, failure lua.LValue) {
	switch {
	case co.Status != Suspended:
		return nil, lua.LString("cannot resume " + co.Status + " coroutine")
	case m.nesting == maxNesting:
		return nil, lua.LString(fmt.Sprintf("stack overflow (coroutines nest %d deep at most)", maxNesting))
	case co.state == nil:
		m.start(co)
	}
	resumer, s := m.running, co.state
	if resumer != nil {
		resumer.Status = Normal
		defer func() { resumer.Status = Running }()
	}
	co.Status, s.values, m.running = Running, arguments, co
	m.nesting++
	_, yielded := s.next()
	m.nesting--
	co.Status, m.running = Suspended, resumer
	if !yielded {
		co.Status, co.state = Dead, nil
		m.recycle(s.thread)
		s.thread = nil
	}
	return s.values, s.failure
}

// Yield suspends the running coroutine, and returns the arguments of the next resume.
func (m *Machine) Yield(values []lua.LValue) []lua.LValue {
	s := m.running.state
	s.values = values
	if !s.yield(struct{}{}) {
		runtime.Goexit() // collected; unlike an error, this cannot be caught
	}
	return s.values
}

func (m *Machine) start(co *Coroutine) {
	s, body := &coroutineState{thread: m.thread()}, co.body
	next, stop := iter.Pull(func(yield func(struct{}) bool) {
		defer m.started.Add(-1)
		c := Call{s.thread}
		s.yield = yield
		c.Return(body)
		c.Return(s.values...)
		s.failure = c.Protect(nil)
		s.values = make([]lua.LValue, s.thread.GetTop())
		for i := range s.values {
			s.values[i] = s.thread.Get(i + 1)
		}
	})
	s.next, co.state = next, s
	runtime.AddCleanup(co, func(stop func()) { go stop() }, stop)
}

// thread returns a thread for a coroutine. Its call stack has to be allocated
// whole (gopher-lua's growing one loses frames at a protected call), so the
// more coroutines are alive, the less deep it is.
func (m *Machine) thread() *lua.LState {
	const atFullDepth = 4
	depth := max(MaxDepth/int(1+(m.started.Add(1)-1)/atFullDepth), minDepth)
	if last := len(m.idle) - 1; last >= 0 {
		thread := m.idle[last]
		if m.idle = m.idle[:last]; thread.Options.CallStackSize >= depth {
			return thread
		}
	}
	options := &m.main.Options // which a new thread copies
	options.CallStackSize, options.RegistrySize, options.RegistryGrowStep = depth, minDepth, depth
	thread, _ := m.main.NewThread()
	return thread
}

func (m *Machine) recycle(thread *lua.LState) {
	const kept = 64
	if thread.SetTop(0); len(m.idle) < kept {
		m.idle = append(m.idle, thread)
	}
}
