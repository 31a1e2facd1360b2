package scripting

import (
	"bytes"
	"strings"

	"github.com/respgauge/respgauge/internal/resp"
	"github.com/respgauge/respgauge/refserver/internal/engine"
	"github.com/respgauge/respgauge/refserver/internal/lua"
)

// countedField marks the error of a command, which INFO has counted already.
const countedField = "ignore_error_stats_update"

// replyReader turns a command's reply into Lua values, with no resp.Value between.
type replyReader struct {
	machine *lua.Machine
	// rest has passed resp.Scan.
	rest []byte
}

func (r *replyReader) take(length int) (taken []byte) {
	taken, r.rest = r.rest[:length], r.rest[length+len("\r\n"):]
	return taken
}

func (r *replyReader) text(text []byte) lua.Value {
	r.machine.Reserve(len(text))
	return lua.Copy(r.machine, text)
}

func (r *replyReader) read() lua.Value {
	r.machine.Spend(1)
	line := r.take(bytes.IndexByte(r.rest, '\n') - 1)
	kind, line := resp.Kind(line[0]), line[1:]
	switch kind {
	case resp.Null:
		return lua.Nil()
	case resp.Bool:
		return lua.Bool(string(line) == "t")
	case resp.Status:
		return lua.NewRecord("ok", r.text(line))
	case resp.Error:
		return commandError(r.text(line))
	case resp.Double:
		n, _ := lua.ToNumber(r.text(line))
		return lua.NewRecord("double", lua.Number(n))
	case resp.BigNumber:
		return lua.NewRecord("big_number", r.text(line))
	}
	n, _ := resp.ParseInt(line)
	switch {
	case kind == resp.Int:
		return lua.Number(n)
	case n < 0:
		return lua.Bool(false)
	}
	return r.sized(kind, int(n))
}

// sized reads what follows a header that gives a length.
func (r *replyReader) sized(kind resp.Kind, length int) lua.Value {
	switch kind {
	case resp.Bulk:
		return r.text(r.take(length))
	case resp.BulkError:
		return commandError(r.text(r.take(length)))
	case resp.Verbatim:
		format, text, _ := bytes.Cut(r.take(length), []byte(":"))
		verbatim := lua.NewRecord("string", r.text(text))
		verbatim.Table().SetField("format", r.text(format))
		return lua.NewRecord("verbatim_string", verbatim)
	case resp.Array, resp.Push:
		return lua.NewGrownList(length, r.read).Value()
	case resp.Set:
		members := &lua.Table{}
		for range length {
			r.machine.Store(members, r.read(), lua.Bool(true))
		}
		return lua.NewRecord("set", members.Value())
	}
	pairs := &lua.Table{}
	for range length {
		r.machine.Store(pairs, r.read(), r.read())
	}
	if kind != resp.Map {
		return r.read() // Scripts do not see attributes.
	}
	return lua.NewRecord("map", pairs.Value())
}

func commandError(text lua.Value) lua.Value {
	failure := lua.NewRecord("err", text)
	failure.Table().SetField(countedField, lua.Bool(true))
	return failure
}

// replyWriter turns what a script returns into a reply.
type replyWriter struct {
	machine *lua.Machine
	out     *engine.Reply
	// booleans says that the script chose RESP3, where false is not a null.
	booleans bool
}

func (w replyWriter) write(v lua.Value, depth int) {
	if w.out.Overflowed() {
		return
	}
	w.machine.Spend(1)
	switch v.Kind() {
	case lua.StringKind:
		text, _ := v.AsString()
		w.machine.Reserve(len(text))
		w.out.Text(text)
	case lua.NumberKind:
		n, _ := v.AsNumber()
		w.out.Int(lua.Int(n))
	case lua.FalseKind, lua.TrueKind:
		w.boolean(lua.Truth(v))
	case lua.TableKind:
		if t := v.Table(); !w.scalar(t) {
			w.aggregate(t, depth+1)
		}
	default:
		w.out.Null()
	}
}

func (w replyWriter) boolean(truth bool) {
	switch {
	case w.booleans:
		w.out.Bool(truth)
	case truth:
		w.out.Int(1)
	default:
		w.out.Null()
	}
}

var lineEnds = strings.NewReplacer("\r", " ", "\n", " ")

// scalar writes a table that stands for one value, and reports whether it does.
func (w replyWriter) scalar(t *lua.Table) bool {
	mark, verbatim := w.out.Mark(), t.Field("verbatim_string")
	format, hasFormat := field(verbatim, "format").AsString()
	if text, found := t.Field("err").AsString(); found {
		w.out.Error(engine.Error(text))
	} else if text, found := t.Field("ok").AsString(); found {
		w.out.Status(text)
	} else if n, found := t.Field("double").AsNumber(); found {
		w.out.Double(n)
	} else if digits, found := t.Field("big_number").AsString(); found {
		w.out.Digits(resp.BigNumber, []byte(lineEnds.Replace(digits)))
	} else if text, found := field(verbatim, "string").AsString(); found && hasFormat {
		w.out.VerbatimAs(format, text)
	}
	w.machine.Spend(w.out.Mark() - mark)
	return w.out.Mark() > mark
}

func (w replyWriter) aggregate(t *lua.Table, depth int) {
	const deepest = 8000 // A table may contain itself.
	if depth > deepest {
		w.out.Error(engine.Error("ERR reached lua stack limit"))
		return
	}
	if pairs := t.Field("map").Table(); pairs != nil {
		w.out.Map(pairs.Count())
		for key, v := range pairs.All() {
			w.write(key, depth)
			w.write(v, depth)
		}
		return
	}
	if members := t.Field("set").Table(); members != nil {
		w.out.Set(members.Count())
		for member := range members.All() {
			w.write(member, depth)
		}
		return
	}
	length := t.Prefix()
	w.out.Array(length)
	for i := range length {
		w.write(t.At(i+1), depth)
	}
}
