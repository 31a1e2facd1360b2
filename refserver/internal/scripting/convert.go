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

// replyReader turns commands' replies into Lua values.
type replyReader struct {
	wire   bytes.Reader
	reader *resp.Reader
}

func newReplyReader() *replyReader {
	r := &replyReader{}
	r.reader = resp.NewReader(&r.wire)
	r.reader.Limits = resp.Unlimited
	return r
}

func (r *replyReader) read(wire []byte) (resp.Value, error) {
	r.wire.Reset(wire)
	defer r.wire.Reset(nil)
	return r.reader.Read()
}

func toLua(m *lua.Machine, reply resp.Value) lua.Value {
	m.Spend(1)
	switch reply.Kind {
	case resp.Int:
		return lua.Number(reply.Int)
	case resp.Bulk:
		m.Reserve(len(reply.Text))
		return lua.String(reply.Text)
	case resp.NullBulk, resp.NullArray:
		return lua.Bool(false)
	case resp.Bool:
		return lua.Bool(reply.Int != 0)
	case resp.Status:
		return lua.NewRecord("ok", lua.String(reply.Text))
	case resp.Error, resp.BulkError:
		failure := lua.NewRecord("err", lua.String(reply.Text))
		failure.SetField(countedField, lua.Bool(true))
		return failure
	case resp.Double:
		n, _ := lua.ToNumber(lua.String(reply.Text))
		return lua.NewRecord("double", n)
	case resp.BigNumber:
		return lua.NewRecord("big_number", lua.String(reply.Text))
	case resp.Verbatim:
		format, text, _ := strings.Cut(reply.Text, ":")
		verbatim := lua.NewRecord("format", lua.String(format))
		verbatim.SetField("string", lua.String(text))
		return lua.NewRecord("verbatim_string", verbatim)
	case resp.Array, resp.Push:
		values := make([]lua.Value, len(reply.Items))
		for i, item := range reply.Items {
			values[i] = toLua(m, item)
		}
		return lua.NewList(values...)
	case resp.Set:
		members := &lua.Table{}
		for _, item := range reply.Items {
			m.Store(members, toLua(m, item), lua.Bool(true))
		}
		return lua.NewRecord("set", members)
	case resp.Map:
		pairs := &lua.Table{}
		for i := 0; i < len(reply.Items); i += 2 {
			m.Store(pairs, toLua(m, reply.Items[i]), toLua(m, reply.Items[i+1]))
		}
		return lua.NewRecord("map", pairs)
	}
	return nil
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
	switch v := v.(type) {
	case lua.String:
		w.machine.Reserve(len(v))
		w.out.Text(string(v))
	case lua.Number:
		w.out.Int(v.Int())
	case lua.Bool:
		w.boolean(bool(v))
	case *lua.Table:
		if !w.scalar(v) {
			w.aggregate(v, depth+1)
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
	format, hasFormat := field[lua.String](verbatim, "format")
	if text, found := field[lua.String](t, "err"); found {
		w.out.Error(engine.Error(text))
	} else if text, found := field[lua.String](t, "ok"); found {
		w.out.Status(string(text))
	} else if n, found := field[lua.Number](t, "double"); found {
		w.out.Double(float64(n))
	} else if digits, found := field[lua.String](t, "big_number"); found {
		w.out.Digits(resp.BigNumber, []byte(lineEnds.Replace(string(digits))))
	} else if text, found := field[lua.String](verbatim, "string"); found && hasFormat {
		w.out.VerbatimAs(string(format), string(text))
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
	if pairs, found := field[*lua.Table](t, "map"); found {
		w.out.Map(pairs.Count())
		for key, v := range pairs.All() {
			w.write(key, depth)
			w.write(v, depth)
		}
		return
	}
	if members, found := field[*lua.Table](t, "set"); found {
		w.out.Set(members.Count())
		for member := range members.All() {
			w.write(member, depth)
		}
		return
	}
	length := 0
	for t.At(length+1) != nil {
		length++
	}
	w.out.Array(length)
	for i := range length {
		w.write(t.At(i+1), depth)
	}
}
