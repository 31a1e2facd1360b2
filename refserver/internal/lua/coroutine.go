package lua

import (
	"iter"
	"runtime"
	"weak"
)

// coroutine is what a script holds. Its thread does not point back at it, so
// the collector can tell when the script has dropped it.
type coroutine struct {
	*thread
}

// thread runs on a goroutine of its own, from its first resume until it
// returns, is dropped, or the machine's run ends.
type thread struct {
	body   Value
	status string
	// resumes is how many coroutines deep it is running.
	resumes int
	// passed are the values that cross, in either direction.
	passed  []Value
	failure *Error

	resume func() (struct{}, bool)
	yield  func(struct{}) bool
	stop   func()
}

// threads are those that have a goroutine.
type threads struct {
	started map[*thread]weak.Pointer[coroutine]
	// held is how many a script still held at the last collection.
	held int
}

var coroutineFunctions = map[string]Builtin{
	"create":  func(c Call) []Value { return c.Return(reference(coroutineKind, newCoroutine(c))) },
	"resume":  resume,
	"running": running,
	"status":  func(c Call) []Value { return c.Return(String(c.coroutine().status)) },
	"wrap":    wrap,
	"yield":   yield,
}

func newCoroutine(c Call) *coroutine {
	body := c.Arg(1).Function()
	c.Require(body != nil && body.builtin == nil, 1, "Lua function expected")
	return &coroutine{&thread{body: body.Value(), status: "suspended"}}
}

func (c Call) coroutine() *coroutine {
	co := c.Arg(1).coroutine()
	c.Require(co != nil, 1, "coroutine expected")
	return co
}

func running(c Call) []Value {
	if c.running == nil {
		return c.Return(Nil())
	}
	return c.Return(reference(coroutineKind, c.running))
}

func resume(c Call) []Value {
	results, failure := c.enter(c.coroutine(), c.Args[1:])
	if failure != nil {
		return c.Return(Bool(false), failure.Value)
	}
	return c.succeed(results)
}

func wrap(c Call) []Value {
	co := newCoroutine(c)
	return c.Return(NewFunction("?", func(c Call) []Value {
		results, failure := c.enter(co, c.Args)
		if failure == nil {
			return results
		}
		c.Args = []Value{failure.Value}
		return raise(c)
	}))
}

func (m *Machine) enter(co *coroutine, args []Value) ([]Value, *Error) {
	if co.status != "suspended" {
		return nil, &Error{Value: String("cannot resume " + co.status + " coroutine")}
	}
	resumer, caller, stack := m.running, m.frame, m.stack
	if resumer != nil {
		if co.resumes = resumer.resumes + 1; co.resumes >= maxResumes {
			return nil, &Error{Value: String("C stack overflow")}
		}
		resumer.status = "normal"
	}
	if co.resume == nil {
		m.start(co)
	}
	m.running, co.status, co.passed = co, "running", args
	if _, yielded := co.resume(); yielded {
		co.status = "suspended"
	} else {
		co.status = "dead"
		delete(m.threads.started, co.thread)
	}
	if m.running, m.frame, m.stack = resumer, caller, stack; resumer != nil {
		resumer.status = "running"
	}
	results := co.passed
	co.passed = nil
	return results, co.failure
}

func (m *Machine) start(co *coroutine) {
	const goroutineSteps = 100
	m.Spend(goroutineSteps)
	t := co.thread
	if m.threads.started == nil {
		m.threads.started = map[*thread]weak.Pointer[coroutine]{}
	}
	m.threads.started[t] = weak.Make(co)
	t.resume, t.stop = iter.Pull(func(yield func(struct{}) bool) {
		defer func() {
			if cause := recover(); cause != (abort{}) {
				t.failure = caught(cause)
			}
		}()
		t.yield, m.frame, m.stack = yield, &frame{Machine: m}, nil
		t.passed = m.call(t.body, t.passed...)
	})
}

func yield(c Call) []Value {
	if c.running == nil {
		c.Raise(String("attempt to yield across metamethod/C-call boundary"))
	}
	t, caller, stack := c.running.thread, c.frame, c.stack
	t.passed = c.Args
	if !t.yield(struct{}{}) {
		c.abort(nil) // Nobody can resume it any more.
	}
	c.frame, c.stack = caller, stack
	results := c.Return(t.passed...)
	t.passed = nil
	return results
}

// areWorthCollecting reports whether the threads since the last collection would
// repay one, whose cost grows with all that is alive. Go starts none for stacks.
func (ts *threads) areWorthCollecting() bool {
	const fewest, liveBytesPerThread = 3000, 32 << 10
	fresh := len(ts.started) - ts.held
	return fresh > max(fewest, ts.held/2) && uint64(fresh) > sumOfMetrics("/gc/heap/live:bytes")/liveBytesPerThread
}

// closeDropped ends the goroutines of the coroutines that no script can reach.
func (m *Machine) closeDropped() {
	runtime.GC()
	for t, owner := range m.threads.started {
		if owner.Value() == nil {
			t.stop()
			delete(m.threads.started, t)
		}
	}
	m.threads.held, m.aborting = len(m.threads.started), false
}

func (m *Machine) closeCoroutines() {
	for t := range m.threads.started {
		t.stop()
		t.status = "dead"
	}
	m.threads = threads{}
}
