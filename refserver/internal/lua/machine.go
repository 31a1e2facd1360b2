package lua

import (
	"fmt"
	"strconv"
)

// Machine runs one script at a time.
type Machine struct {
	// Globals are the global variables of whatever runs next.
	Globals *Table

	stringMeta, stringLibrary *Table
	// root is the frame in which each run starts, and frame the one that is running.
	root, frame *frame
	// stack holds the locals and arguments of the running coroutine's calls.
	stack []Value
	// result and results hold what the latest call has returned.
	result  [1]Value
	results []Value
	// spare is the memory of the last Buffer, and block the room left for short strings.
	spare, block []byte
	patterns     map[string]*pattern

	running *coroutine
	threads threads
	seed    uint64
	// growth is how many bytes one run may add to the process.
	growth uint64
	budget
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
	m := &Machine{Globals: NewLibrary(baseFunctions), patterns: map[string]*pattern{}, seed: firstSeed, growth: maxGrowth}
	m.root = &frame{Machine: m}
	m.stringLibrary = NewLibrary(stringFunctions)
	m.stringMeta = NewRecord("__index", m.stringLibrary.Value()).Table()
	m.stringMeta.Freeze()
	m.Globals.SetField("_G", m.Globals.Value())
	m.Globals.SetField("_VERSION", String("Lua 5.1"))
	m.Globals.SetField("string", m.stringLibrary.Value())
	m.Globals.SetField("table", NewLibrary(tableFunctions).Value())
	m.Globals.SetField("math", newMathLibrary().Value())
	m.Globals.SetField("coroutine", NewLibrary(coroutineFunctions).Value())
	return m
}

// Run calls work, which may use the machine, and returns the *Error that ended
// it, if any. It calls check every so often, and returns an error from that as
// it is: no pcall catches it.
func (m *Machine) Run(check func() error, work func()) (err error) {
	m.frame, m.running = m.root, nil
	m.budget = budget{fuel: fuelBetweenChecks, check: check}
	defer func() {
		cause := recover()
		m.closeCoroutines()
		m.release()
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

// release lets go of the run's values, and keeps as much room as a small script needs.
func (m *Machine) release() {
	const keptValues, keptFrames = 256, 16
	emptied := func(values []Value) []Value {
		if cap(values) > keptValues {
			return nil
		}
		clear(values[:cap(values)])
		return values[:0]
	}
	m.stack, m.results, m.result[0] = emptied(m.stack), emptied(m.results), Nil()
	for f := m.root; f != nil; f = f.child {
		if f.function, f.callee, f.slots, f.varargs = nil, nil, nil, nil; f.calls == keptFrames {
			f.child = nil
		}
	}
	m.frame, m.running, m.check = nil, nil, nil
}

// abort is the panic that unwinds through every pcall.
type abort struct {
	error
}

func (m *Machine) abort(err error) {
	m.aborting = true
	panic(abort{err})
}

// Try runs work and returns the Lua error that ended it, if any.
func (m *Machine) Try(work func()) (failure *Error) {
	caller, top := m.frame, len(m.stack)
	defer func() {
		// To catch an abort and raise it again at each level would take quadratic time.
		if m.aborting {
			return
		}
		if failure = caught(recover()); failure != nil {
			m.frame, m.stack = caller, m.stack[:top]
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

// Raise is error() with a value that gets no position.
func (m *Machine) Raise(v Value) {
	panic(m.NewError(v))
}

// NewError returns an error at the line that is running.
func (m *Machine) NewError(v Value) *Error {
	for f := m.frame; f != nil; f = f.parent {
		if f.function != nil {
			return &Error{v, f.function.source, f.line}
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
	return shortSource(f.function.source) + ":" + strconv.Itoa(f.line) + ": "
}
