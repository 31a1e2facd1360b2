package scripting

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/respgauge/respgauge/refserver/internal/engine"
	"github.com/respgauge/respgauge/refserver/internal/lua"
)

// kind is the command that stops a run.
type kind string

const (
	scriptKind   kind = "SCRIPT"
	functionKind kind = "FUNCTION"
)

func (k kind) busyError() error {
	return engine.Error("BUSY Redis is busy running a script. You can only call " + k + " KILL or SHUTDOWN NOSAVE.")
}

// program is a script or a function.
type program struct {
	kind kind
	// name is a script's SHA-1.
	name  string
	flags flags
	code  *lua.Function
}

// run is a program in progress.
type run struct {
	*program
	call    *engine.Call
	machine *lua.Machine
	started time.Time

	readOnly, outOfMemory bool
	wrote, killed         bool
	// slot is that of the first key that it declared or used, if hasSlot.
	slot    int
	hasSlot bool
}

func checkKeyCount(count int64, words [][]byte) error {
	if count > int64(len(words)) {
		return engine.Error("ERR Number of keys can't be greater than number of args")
	}
	if count < 0 {
		return engine.Error("ERR Number of keys can't be negative")
	}
	return nil
}

// splitArguments parts the keys from the other arguments.
func splitArguments(m *lua.Machine, count int64, words [][]byte) (keys, args lua.Value) {
	next := func() lua.Value {
		word := words[0]
		words = words[1:]
		return lua.Copy(m, word)
	}
	keys = lua.NewGrownList(int(count), next).Value()
	return keys, lua.NewGrownList(len(words), next).Value()
}

// execute runs a program and writes its reply.
func (h *Host) execute(c *engine.Call, p *program, m *lua.Machine, args ...lua.Value) error {
	if h.running != nil { // It has called a module, which may call anything.
		return engine.Error("ERR a script cannot run within another script")
	}
	readOnlyCommand := c.Command.Has("readonly")
	if err := p.admit(c, readOnlyCommand); err != nil {
		return err
	}
	r := &run{
		program: p, call: c, machine: m, started: time.Now(),
		readOnly:    readOnlyCommand || p.flags.has(noWrites),
		outOfMemory: p.flags.has(undeclared) && c.Server.OutOfMemory,
	}
	h.running = r
	h.client.Caller, h.client.DB, h.client.Withheld = c.Client.Principal(), c.DB, c.Client.Withheld
	h.client.SetProtocol(2)
	defer func() {
		h.running, h.client.Caller = nil, nil
		clear(h.request[:])
	}()

	mark := c.Reply.Mark()
	var result lua.Value
	err := m.Run(h.checkProgress, func() {
		if results := m.Call(p.code.Value(), args...); len(results) > 0 {
			result = results[0]
		}
		replyWriter{m, c.Reply, h.client.Protocol() == 3}.write(result, 0)
	})
	// A script may fail on purpose, after writes that were logged.
	if failure, raised := errors.AsType[*lua.Error](err); raised {
		result = failure.Value
		err = engine.DataError(fmt.Sprintf("%s script: %s, on %s:%d.", errorText(result), p.name, failure.Source, failure.Line))
	} else if text, returned := field(result, "err").AsString(); returned && err == nil {
		err = engine.DataError(text)
	}
	if err != nil && field(result, countedField).Kind() == lua.TrueKind {
		c.Command.Stats.Failed++
		c.Reply.Rewind(mark)
		c.Reply.Error(err)
		return nil
	}
	return err
}

// errorText gives an error that was raised its code.
func errorText(raised lua.Value) string {
	if text, isReply := lua.ToString(field(raised, "err")); isReply {
		return text
	}
	if raised.Table() != nil {
		return "ERR unknown error"
	}
	return "ERR " + lua.Describe(raised)
}

// admit refuses, before it starts, a program whose flags say that it could fail halfway.
func (p *program) admit(c *engine.Call, readOnlyCommand bool) error {
	switch {
	case p.flags.has(noCluster) && c.Server.Mode == engine.Cluster:
		return engine.Error("ERR Can not run script on cluster, 'no-cluster' flag is set.")
	case c.Replayed():
		return nil
	case c.Server.Stale && !p.flags.has(allowStale):
		return engine.ErrStale
	case p.flags.has(undeclared | noWrites):
		return nil
	case c.Server.OutOfMemory && !p.flags.has(allowOOM):
		return engine.ErrOutOfMemory
	case readOnlyCommand:
		return engine.Error("ERR Can not execute a script with write flag using *_ro command.")
	}
	return c.AdmitAsWrite()
}

// checkProgress lets other clients in once a run has taken too long.
func (h *Host) checkProgress() error {
	r := h.running
	if threshold := h.server.Config.BusyReplyThreshold; threshold == 0 || time.Since(r.started).Milliseconds() < threshold {
		return nil
	}
	if err := h.server.YieldBusy(r.kind.busyError()); err != nil {
		return err
	}
	if r.killed {
		return r.machine.NewError(lua.String("Script killed by user with SCRIPT KILL..."))
	}
	return nil
}

func (h *Host) kill(c *engine.Call, k kind) error {
	switch r := h.running; {
	case r == nil:
		return engine.Error("NOTBUSY No scripts in execution right now.")
	case r.wrote:
		return engine.Error("UNKILLABLE Sorry the script already executed write commands against the dataset. " +
			"You can either wait the script termination or kill the server in a hard way using the SHUTDOWN NOSAVE command.")
	case r.kind != k:
		return r.kind.busyError()
	default:
		r.killed = true
		c.Reply.OK()
		return nil
	}
}

// admitCommand checks a command that a script calls.
func (h *Host) admitCommand(command *engine.Command, request [][]byte) error {
	r := h.running
	if r.call.Replayed() {
		_, err := h.client.Admit(command, request, engine.Scriptable)
		return err
	}
	// After its first write, a script must be able to finish.
	isFirstWrite := !r.wrote && command.Writes()
	failed, err := h.client.Admit(command, request,
		engine.Scriptable, engine.Fresh, engine.Permitted, engine.NoEffect.If(r.readOnly),
		engine.Guarded.If(isFirstWrite), engine.NoGrowth.If(isFirstWrite && r.outOfMemory), engine.Routed)
	if failed == engine.Permitted {
		return engine.Error("ERR ACL failure in script: " + strings.TrimPrefix(err.Error(), "NOPERM "))
	}
	if err != nil {
		return err
	}
	return r.keepToOneSlot(command, request)
}
