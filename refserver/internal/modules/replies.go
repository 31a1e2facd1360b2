package modules

import "C"

import (
	"errors"
	"strings"

	"github.com/respgauge/respgauge/internal/resp"
	"github.com/respgauge/respgauge/refserver/internal/engine"
)

// postponed is REDISMODULE_POSTPONED_LEN.
const postponed = -1

// attribute is the marker of RESP3's attributes, which no built-in command sends.
const attribute resp.Kind = '|'

// replier is where a context's replies go.
type replier struct {
	reply *engine.Reply
	// unsized are the marks of aggregates that wait for their length, innermost last.
	unsized []int
}

// outcome judges what a module wrote since mark. An error reply becomes the
// command's error, for the statistics.
func (r *replier) outcome(mark int) error {
	wire := r.reply.Since(mark)
	if len(r.unsized) > 0 {
		return errors.New("the module did not set the length of its reply")
	}
	if len(wire) > 0 && resp.Kind(wire[0]) == resp.Error {
		if size, _ := resp.Scan(wire); size == len(wire) {
			return moduleError(string(wire[1 : size-2]))
		}
	}
	return nil
}

// moduleError tells a request that a module did not understand from one that it turned down.
func moduleError(text string) error {
	if engine.Error(text) == engine.ErrSyntax || strings.HasPrefix(text, "ERR wrong number of arguments") {
		return engine.Error(text)
	}
	return engine.DataError(text)
}

func (r *replier) open(kind resp.Kind, length int) status {
	if length == postponed {
		r.unsized = append(r.unsized, r.reply.Mark())
		return ok
	}
	r.reply.Enclose(r.reply.Mark(), kind, length)
	return ok
}

func (r *replier) setLength(kind resp.Kind, length int) {
	if last := len(r.unsized) - 1; last >= 0 {
		r.reply.Enclose(r.unsized[last], kind, length)
		r.unsized = r.unsized[:last]
	}
}

//export apiWrongArity
func apiWrongArity(ref contextRef) status {
	ctx := ref.get()
	ctx.reply.Error(engine.Errorf("wrong number of arguments for '%s' command", ctx.command))
	return ok
}

//export apiReplyWithLongLong
func apiReplyWithLongLong(ref contextRef, n int64) status {
	ref.get().reply.Int(n)
	return ok
}

//export apiReplyWithError
func apiReplyWithError(ref contextRef, text cText) status {
	ref.get().reply.Error(engine.Error(text.String()))
	return ok
}

//export apiReplyWithSimpleString
func apiReplyWithSimpleString(ref contextRef, text cText) status {
	ref.get().reply.Status(text.String())
	return ok
}

//export apiReplyWithArray
func apiReplyWithArray(ref contextRef, length int) status { return ref.get().open(resp.Array, length) }

//export apiReplyWithMap
func apiReplyWithMap(ref contextRef, length int) status { return ref.get().open(resp.Map, length) }

//export apiReplyWithSet
func apiReplyWithSet(ref contextRef, length int) status { return ref.get().open(resp.Set, length) }

//export apiReplyWithAttribute
func apiReplyWithAttribute(ref contextRef, length int) status {
	ctx := ref.get()
	if !ctx.reply.RESP3() {
		return failed
	}
	return ctx.open(attribute, length)
}

//export apiReplySetArrayLength
func apiReplySetArrayLength(ref contextRef, length int) { ref.get().setLength(resp.Array, length) }

//export apiReplySetMapLength
func apiReplySetMapLength(ref contextRef, length int) { ref.get().setLength(resp.Map, length) }

//export apiReplySetSetLength
func apiReplySetSetLength(ref contextRef, length int) { ref.get().setLength(resp.Set, length) }

//export apiReplySetAttributeLength
func apiReplySetAttributeLength(ref contextRef, length int) {
	if ctx := ref.get(); ctx.reply.RESP3() {
		ctx.setLength(attribute, length)
	}
}

//export apiReplyWithNull
func apiReplyWithNull(ref contextRef) status {
	ref.get().reply.Null()
	return ok
}

//export apiReplyWithNullArray
func apiReplyWithNullArray(ref contextRef) status {
	ref.get().reply.NullArray()
	return ok
}

//export apiReplyWithEmptyArray
func apiReplyWithEmptyArray(ref contextRef) status {
	ref.get().reply.EmptyArray()
	return ok
}

//export apiReplyWithEmptyString
func apiReplyWithEmptyString(ref contextRef) status {
	ref.get().reply.Text("")
	return ok
}

//export apiReplyWithStringBuffer
func apiReplyWithStringBuffer(ref contextRef, text cText, length uintptr) status {
	ref.get().reply.Bulk(text.view(length))
	return ok
}

//export apiReplyWithCString
func apiReplyWithCString(ref contextRef, text cText) status {
	ref.get().reply.Text(text.String())
	return ok
}

//export apiReplyWithString
func apiReplyWithString(ref contextRef, s stringRef) status {
	ref.get().reply.Bulk(s.view())
	return ok
}

//export apiReplyWithVerbatimString
func apiReplyWithVerbatimString(ref contextRef, text cText, length uintptr) status {
	ref.get().reply.Verbatim(string(text.view(length)))
	return ok
}

//export apiReplyWithVerbatimStringType
func apiReplyWithVerbatimStringType(ref contextRef, text cText, length uintptr, format cText) status {
	ref.get().reply.VerbatimAs(format.String(), string(text.view(length)))
	return ok
}

//export apiReplyWithBool
func apiReplyWithBool(ref contextRef, truth int32) status {
	ref.get().reply.Bool(truth != 0)
	return ok
}

//export apiReplyWithDouble
func apiReplyWithDouble(ref contextRef, f float64) status {
	ref.get().reply.Double(f)
	return ok
}

//export replyWithDigits
func replyWithDigits(ref contextRef, text cText, length uintptr) status {
	ref.get().reply.Digits(resp.Double, text.view(length))
	return ok
}

//export apiReplyWithBigNumber
func apiReplyWithBigNumber(ref contextRef, text cText, length uintptr) status {
	ref.get().reply.Digits(resp.BigNumber, text.view(length))
	return ok
}

//export apiReplyWithCallReply
func apiReplyWithCallReply(ref contextRef, handle replyRef) status {
	reply, r := ref.get().reply, callReplies.get(handle)
	if r == nil || !reply.RESP3() && r.needsRESP3() {
		return failed
	}
	reply.Raw(r.wire)
	return ok
}
