package lua

import "slices"

// Function is a Lua closure or a Builtin.
type Function struct {
	*prototype
	upvalues []*Value
	// few saves most closures an allocation for their upvalues.
	few [2]*Value
}

// frame is one call in progress. The next call at its depth uses it again.
type frame struct {
	*Machine
	parent, child *frame
	// function is nil in the frame from which Go calls into Lua.
	function *Function
	line     int
	// calls and levels are the depth of calls, and of the syntax that they are
	// made from, which is what fills Go's stack.
	calls, levels int

	// slots and varargs are windows on the stack. They stay on its old array when
	// it grows, which does no harm: nothing else reads that part of it.
	slots, varargs []Value
	// callee is the builtin that it is calling, or the target of its tail call.
	callee *Function
	// passed is where on the stack its results or its tail call's arguments start.
	passed int
}

func (m *Machine) push(v Value) {
	m.stack = append(m.stack, v)
}

// pushAll may be given values that lie above the top of the stack.
func (m *Machine) pushAll(values []Value) {
	for _, v := range values {
		m.push(v)
	}
}

// pop takes the values from base on off the stack. They last until the next push.
func (m *Machine) pop(base int) []Value {
	values := m.stack[base:]
	m.stack = m.stack[:base]
	return values
}

// Return is how a Builtin returns without allocating. As with the results of
// any call, the list lasts only until the machine is used again.
func (m *Machine) Return(values ...Value) []Value {
	if len(values) == 1 {
		m.result[0] = values[0]
		return m.result[:]
	}
	m.results = append(m.results[:0], values...)
	return m.results
}

// succeed returns true and then the results.
func (m *Machine) succeed(results []Value) []Value {
	m.results = append(append(m.results[:0], results...), Nil())
	copy(m.results[1:], m.results)
	m.results[0] = Bool(true)
	return m.results
}

// Call calls a function from Go.
func (m *Machine) Call(function Value, args ...Value) []Value {
	const goLevels = 8
	caller := m.frame
	m.descend(nil, goLevels)
	results := m.call(function, args...)
	m.frame = caller
	return results
}

func (m *Machine) call(callee Value, args ...Value) []Value {
	base := len(m.stack)
	m.pushAll(args)
	return m.invoke(callee, base, "")
}

// invoke pops the arguments, which start at base. It takes the name of the
// variable that held the callee, for an error.
func (m *Machine) invoke(callee Value, base int, name string) []Value {
	function, caller := callee.Function(), m.frame
	if function == nil {
		if function = m.metamethod(callee, callEvent).Function(); function == nil {
			m.misuse("call", name, callee)
		}
		m.stack = slices.Insert(m.stack, base, callee)
	}
	if function.builtin != nil {
		m.Spend(1 + len(m.stack) - base)
		caller.callee = function
		results := function.builtin(Call{m, m.stack[base:]})
		m.stack = m.stack[:base]
		return results
	}
	for {
		p := function.prototype
		m.Spend(p.steps)
		f := m.descend(function, p.levels)
		if top := base + p.slots; p.isPlain && len(m.stack)-base >= len(p.parameters) && top <= cap(m.stack) {
			m.stack = m.stack[:top]
			f.slots = m.stack[base:]
		} else {
			p.bind(f, base)
		}
		end := p.body(f)
		m.frame = caller
		var results []Value
		switch end {
		case returnedOne:
			results = m.result[:]
		case returned:
			results = m.stack[f.passed:]
		case tailCalled:
			function, m.stack = f.callee, append(m.stack[:base], m.stack[f.passed:]...)
			continue
		}
		m.stack = m.stack[:base]
		return results
	}
}

func (m *Machine) descend(function *Function, levels int) *frame {
	parent := m.frame
	if parent.calls >= maxCalls || parent.levels >= maxLevels {
		m.Errorf("stack overflow")
	}
	if parent.child == nil {
		parent.child = &frame{Machine: m, parent: parent, calls: parent.calls + 1}
	}
	f := parent.child
	f.function, f.levels, f.line, m.frame = function, parent.levels+levels, 0, f
	return f
}

// bind gives a frame its slots, and its parameters the arguments from base on.
func (p *prototype) bind(f *frame, base int) {
	args, start := f.stack[base:], base
	if p.isVariadic {
		f.varargs, start = args[min(len(p.parameters), len(args)):], len(f.stack)
	}
	f.stack = slices.Grow(f.stack, p.slots)[:start+p.slots]
	f.slots = f.stack[start:]
	declareAll(f, p.parameters, args)
	if p.arg != nil {
		p.arg.declare(f, p.argTable(f.varargs))
	}
}

// argTable is nil in a function that uses "...", as in Lua 5.1.
func (p *prototype) argTable(varargs []Value) Value {
	if p.usesDots {
		return Nil()
	}
	t := newTable(len(varargs), 1)
	copy(t.array, varargs)
	t.SetField("n", Number(len(varargs)))
	return t.Value()
}
