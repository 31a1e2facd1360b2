package lua

import (
	"fmt"
	"strconv"
)

// Machine runs one script at a time.
type Machine struct {
	// Globals are the global variables of whatever runs next.
	Globals *Table

	stringMeta *Table
	frame      *frame
	running    *coroutine
	coroutines map[*coroutine]struct{}
	seed       uint64
	// growth is how many bytes one run may add to the process.
	growth uint64
	budget
}

// frame is one call in progress.
type frame struct {
	*Machine
	parent *frame
	// function is nil in the frame from which Go calls into Lua.
	function *Function
	line     int
	// calls and levels are the depth of calls, and of the syntax that they are
	// made from, which is what fills Go's stack.
	calls, levels int

	slots, varargs []Value
	// results are what it returns, or else the arguments for its tail call to callee.
	results []Value
	callee  *Function
}

// Error is a Lua error that no pcall has caught.
type Error struct {
	Value Value
	// Source and Line are where it was raised.
	Source string
	Line   int
}

func (e *Error) Error() string {
	return Describe(e.Value)
}

// New returns a machine with the base, coroutine, math, string and table libraries.
func New() *Machine {
	m := &Machine{Globals: NewLibrary(baseFunctions), coroutines: map[*coroutine]struct{}{}, seed: firstSeed, growth: maxGrowth}
	strings := NewLibrary(stringFunctions)
	m.stringMeta = NewRecord("__index", strings)
	m.stringMeta.Freeze()
	m.Globals.SetField("_G", m.Globals)
	m.Globals.SetField("_VERSION", String("Lua 5.1"))
	m.Globals.SetField("string", strings)
	m.Globals.SetField("table", NewLibrary(tableFunctions))
	m.Globals.SetField("math", newMathLibrary())
	m.Globals.SetField("coroutine", NewLibrary(coroutineFunctions))
	return m
}

// Run calls work, which may use the machine, and returns the *Error that ended
// it, if any. It calls check every so often, and returns an error from that as
// it is: no pcall catches it.
func (m *Machine) Run(check func() error, work func()) (err error) {
	m.frame, m.running = &frame{Machine: m}, nil
	m.budget = budget{fuel: fuelBetweenChecks, check: check}
	defer func() {
		cause := recover()
		m.closeCoroutines()
		m.frame, m.check = nil, nil
		switch cause := cause.(type) {
		case nil:
		case *Error:
			err = cause
		case abort:
			err = cause.error
		default:
			panic(cause)
		}
	}()
	work()
	return nil
}

// abort is the panic that unwinds through every pcall.
type abort struct {
	error
}

func (m *Machine) abort(err error) {
	m.aborting = true
	panic(abort{err})
}

// Call calls a function from Go.
func (m *Machine) Call(function Value, args ...Value) []Value {
	const goLevels = 8
	caller := m.push(nil, goLevels).parent
	results := m.call(function, args, "")
	m.frame = caller
	return results
}

// Try runs work and returns the Lua error that ended it, if any.
func (m *Machine) Try(work func()) (failure *Error) {
	caller, running := m.frame, m.running
	defer func() {
		// To catch an abort and raise it again at each level would take quadratic time.
		if m.aborting {
			return
		}
		if failure = caught(recover()); failure != nil {
			m.frame, m.running = caller, running
		}
	}()
	work()
	return nil
}

func caught(cause any) *Error {
	failure, isError := cause.(*Error)
	if cause != nil && !isError {
		panic(cause)
	}
	return failure
}

// call takes the name of the variable that held the callee, for an error.
func (m *Machine) call(callee Value, args []Value, name string) []Value {
	function, isFunction := callee.(*Function)
	if !isFunction {
		if function, isFunction = m.metamethod(callee, "__call").(*Function); !isFunction {
			m.misuse("call", name, callee)
		}
		args = append([]Value{callee}, args...)
	}
	if function.builtin != nil {
		m.Spend(1 + len(args))
		return function.builtin(Call{m, args, function.name})
	}
	for caller := m.frame; ; {
		m.Spend(1 + len(args))
		f := m.push(function, function.proto.levels)
		ending := function.proto.run(f, args)
		m.frame = caller
		if ending != tailCalled {
			return f.results
		}
		function, args = f.callee, f.results
	}
}

func (m *Machine) push(function *Function, levels int) *frame {
	parent := m.frame
	if parent.calls >= maxCalls || parent.levels >= maxLevels {
		m.Errorf("stack overflow")
	}
	m.frame = &frame{Machine: m, parent: parent, function: function, calls: parent.calls + 1, levels: parent.levels + levels}
	return m.frame
}

// Raise is error() with a value that gets no position.
func (m *Machine) Raise(v Value) {
	panic(m.NewError(v))
}

// NewError returns an error at the line that is running.
func (m *Machine) NewError(v Value) *Error {
	for f := m.frame; f != nil; f = f.parent {
		if f.function != nil {
			return &Error{v, f.function.proto.source, f.line}
		}
	}
	return &Error{Value: v}
}

// Errorf raises a message that starts with the running script's position.
func (m *Machine) Errorf(format string, args ...any) {
	m.Raise(String(m.where(1) + fmt.Sprintf(format, args...)))
}

// where returns the position of the running function at level 1, and of its callers above.
func (m *Machine) where(level int) string {
	f := m.frame
	for ; level > 1 && f != nil; level-- {
		f = f.parent
	}
	if f == nil || f.function == nil {
		return ""
	}
	return shortSource(f.function.proto.source) + ":" + strconv.Itoa(f.line) + ": "
}
