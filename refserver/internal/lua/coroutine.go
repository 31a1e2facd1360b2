package lua

import "iter"

// coroutine runs on a goroutine of its own, from its first resume until it
// returns or the machine's run ends.
type coroutine struct {
	body   *Function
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

var coroutineFunctions = map[string]Builtin{
	"create":  func(c Call) []Value { return Values(newCoroutine(c)) },
	"resume":  resume,
	"running": running,
	"status":  func(c Call) []Value { return Values(String(c.coroutine().status)) },
	"wrap":    wrap,
	"yield":   yield,
}

func newCoroutine(c Call) *coroutine {
	body, isFunction := c.Arg(1).(*Function)
	c.Require(isFunction && body.builtin == nil, 1, "Lua function expected")
	return &coroutine{body: body, status: "suspended"}
}

func (c Call) coroutine() *coroutine {
	co, ok := c.Arg(1).(*coroutine)
	c.Require(ok, 1, "coroutine expected")
	return co
}

func running(c Call) []Value {
	if c.running == nil {
		return Values(nil)
	}
	return Values(c.running)
}

func resume(c Call) []Value {
	co := c.coroutine()
	results, failure := c.enter(co, c.Args[1:])
	if failure != nil {
		return Values(Bool(false), failure.Value)
	}
	return append([]Value{Bool(true)}, results...)
}

func wrap(c Call) []Value {
	co := newCoroutine(c)
	return Values(NewFunction("?", func(c Call) []Value {
		results, failure := c.enter(co, c.Args)
		if failure == nil {
			return results
		}
		c.Args = Values(failure.Value)
		return raise(c)
	}))
}

func (m *Machine) enter(co *coroutine, args []Value) ([]Value, *Error) {
	if co.status != "suspended" {
		return nil, &Error{Value: String("cannot resume " + co.status + " coroutine")}
	}
	resumer, caller := m.running, m.frame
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
		delete(m.coroutines, co)
	}
	if m.running, m.frame = resumer, caller; resumer != nil {
		resumer.status = "running"
	}
	return co.passed, co.failure
}

func (m *Machine) start(co *coroutine) {
	const goroutineSteps = 100
	m.Spend(goroutineSteps)
	m.coroutines[co] = struct{}{}
	co.resume, co.stop = iter.Pull(func(yield func(struct{}) bool) {
		defer func() {
			if cause := recover(); cause != (abort{}) {
				co.failure = caught(cause)
			}
		}()
		co.yield, m.frame = yield, &frame{Machine: m}
		co.passed = m.call(co.body, co.passed, "")
	})
}

func yield(c Call) []Value {
	co, caller := c.running, c.frame
	if co == nil {
		c.Raise(String("attempt to yield across metamethod/C-call boundary"))
	}
	co.passed = c.Args
	if !co.yield(struct{}{}) {
		c.abort(nil) // The run has ended.
	}
	c.frame = caller
	return co.passed
}

func (m *Machine) closeCoroutines() {
	for co := range m.coroutines {
		co.stop()
		co.status = "dead"
	}
	clear(m.coroutines)
}
