package spec

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/respgauge/respgauge/internal/resp"
)

func failing(code, message, text string, accepts func(string) bool) Shape {
	expected := pattern{kind: resp.Error, code: code, message: message, text: text, fit: func(v resp.Value) fit {
		switch {
		case v.Kind != resp.Error || resp.ServerError(v.Text).Code() != code:
			return wrong
		case accepts(v.Text):
			return exact
		default:
			return reworded
		}
	}}
	return Shape{func(dialect) pattern { return expected }}
}

// BeError expects an error with this text, such as "ERR syntax error". Another
// text with the same first word gives the verdict "wording".
func BeError(text string) Shape {
	_, message, _ := strings.Cut(text, " ")
	return failing(resp.ServerError(text).Code(), message, "error "+resp.Quote(text), func(got string) bool {
		return got == text
	})
}

// BeErrorStarting is BeError for a text whose end varies.
func BeErrorStarting(start string) Shape {
	return failing(resp.ServerError(start).Code(), "", "error starting "+resp.Quote(start), func(got string) bool {
		return strings.HasPrefix(got, start)
	})
}

// BeErrorMatching expects an error code, and a text in which a regular
// expression is found.
func BeErrorMatching(code, expression string) Shape {
	text := fmt.Sprintf("error %s matching /%s/", code, expression)
	return failing(code, "", text, regexp.MustCompile(expression).MatchString)
}

// BeWrongType expects the error for a key of another type.
func BeWrongType() Shape {
	return BeError("WRONGTYPE Operation against a key holding the wrong kind of value")
}

// BeSyntaxError expects the error for unknown or conflicting options.
func BeSyntaxError() Shape { return BeError("ERR syntax error") }

// BeNotInteger expects the error for what is no 64-bit integer.
func BeNotInteger() Shape { return BeError("ERR value is not an integer or out of range") }

// BeNotFloat expects the error for what is no floating-point number.
func BeNotFloat() Shape { return BeError("ERR value is not a valid float") }

// BeArityError expects the error for a wrong number of arguments. The name is
// in lower case, such as "get" or "client|setname".
func BeArityError(name string) Shape {
	return BeError("ERR wrong number of arguments for '" + name + "' command")
}

// BeAborted expects what EXEC gets after an error in the queue.
func BeAborted() Shape { return BeError("EXECABORT Transaction discarded because of previous errors.") }

// BeNoAuth expects the error for a connection that has not logged in.
func BeNoAuth() Shape { return BeError("NOAUTH Authentication required.") }

// BeWrongPassword expects the error for a login that fails.
func BeWrongPassword() Shape {
	return BeError("WRONGPASS invalid username-password pair or user is disabled.")
}
