package modules

import "C"

import (
	"bytes"
	"strconv"

	"github.com/respgauge/respgauge/internal/resp"
	"github.com/respgauge/respgauge/refserver/internal/engine"
	"github.com/respgauge/respgauge/refserver/internal/number"
)

func (ctx *context) newString(text []byte) stringRef {
	s := ctx.library.newString(text)
	ctx.own(s)
	return s
}

//export apiCreateString
func apiCreateString(ref contextRef, text cText, length uintptr) stringRef {
	if text == 0 {
		return ref.get().newString(make([]byte, length))
	}
	return ref.get().newString(text.view(length))
}

//export apiCreateStringFromLongLong
func apiCreateStringFromLongLong(ref contextRef, n int64) stringRef {
	return ref.get().newString(engine.IntArg(n))
}

//export apiCreateStringFromULongLong
func apiCreateStringFromULongLong(ref contextRef, n uint64) stringRef {
	return ref.get().newString(strconv.AppendUint(nil, n, 10))
}

//export apiCreateStringFromDouble
func apiCreateStringFromDouble(ref contextRef, f float64) stringRef {
	return ref.get().newString(number.AppendFloat(nil, f))
}

//export apiCreateStringFromString
func apiCreateStringFromString(ref contextRef, s stringRef) stringRef {
	return ref.get().newString(s.view())
}

//export apiFreeString
func apiFreeString(ref contextRef, s stringRef) {
	if s == 0 {
		return
	}
	if ref != 0 {
		ref.get().disown(s)
	}
	s.release()
}

//export apiRetainString
func apiRetainString(ref contextRef, s stringRef) {
	if ref == 0 || !ref.get().disown(s) {
		s.retain()
	}
}

//export apiHoldString
func apiHoldString(ref contextRef, s stringRef) stringRef {
	ctx := ref.get()
	if _, owned := ctx.owned[s]; owned {
		return ctx.newString(s.view()) // Automatic memory releases each string once.
	}
	s.retain()
	ctx.own(s)
	return s
}

// A string has room to spare only after an append, and that is kept for the next.
//
//export apiTrimStringAllocation
func apiTrimStringAllocation(stringRef) {}

//export apiStringToLongLong
func apiStringToLongLong(s stringRef, out *int64) status {
	n, valid := resp.ParseInt(s.view())
	if valid {
		*out = n
	}
	return statusOf(valid)
}

//export apiStringToULongLong
func apiStringToULongLong(s stringRef, out *uint64) status {
	n, err := strconv.ParseUint(string(s.view()), 10, 64)
	if err == nil {
		*out = n
	}
	return statusOf(err == nil)
}

//export apiStringToDouble
func apiStringToDouble(s stringRef, out *float64) status {
	f, valid := number.ParseFloat(s.view())
	if valid {
		*out = f
	}
	return statusOf(valid)
}

//export apiStringCompare
func apiStringCompare(a, b stringRef) int32 { return int32(bytes.Compare(a.view(), b.view())) }

//export apiStringAppendBuffer
func apiStringAppendBuffer(_ contextRef, s stringRef, text cText, length uintptr) status {
	if s.shared() {
		return failed
	}
	s.append(text.view(length))
	return ok
}
