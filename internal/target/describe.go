package target

import (
	"errors"
	"fmt"
	"strings"
)

// String says what the target is and how it will be treated.
func (t *Target) String() string {
	facts := []string{t.Product(), "profile " + t.JudgedAs()}
	if t.Cluster {
		facts = append(facts, "cluster")
	}
	if t.Replica {
		facts = append(facts, "replica")
	}
	if t.Disposable {
		facts = append(facts, "disposable")
	} else {
		facts = append(facts, "not disposable (only keys under "+t.Prefix+")")
	}
	if t.sparedAs != "" {
		facts = append(facts, "as "+t.sparedAs)
	}
	return t.Name + ": " + strings.Join(facts, ", ")
}

// NameApart numbers targets that have the same name, so that results can tell
// them apart.
func NameApart(targets []*Target) {
	seen := map[string]int{}
	for _, t := range targets {
		seen[t.Name]++
		if n := seen[t.Name]; n > 1 {
			t.Name = fmt.Sprintf("%s #%d", t.Name, n)
		}
	}
}

// OrdinaryOnly says why the server is sent no extreme or malformed request, as in
// "the server holds other keys". It returns "" for an empty or disposable one.
func (t *Target) OrdinaryOnly() string {
	switch {
	case t.Disposable || t.Census.IsEmpty:
		return ""
	case t.Census.SawOtherKeys:
		return "the server holds other keys"
	default:
		return "the server may hold other keys"
	}
}

// Error is a failure to use a target. Its text is one line without passwords.
type Error struct {
	text  string
	cause error
}

func (e *Error) Error() string { return e.text }
func (e *Error) Unwrap() error { return e.cause }

// errUnanswered starts the failure of a server that has answered PING.
var errUnanswered = errors.New("it answers PING but not")

// Explain names the target and puts err in the user's terms.
func (t *Target) Explain(err error) error {
	if err == nil {
		return nil
	}
	cause := t.endpoint.Hint(err)
	// If the server has spoken RESP before, hints about how to reach it would mislead.
	if cause == "" || t.Guard != nil || errors.Is(err, errUnanswered) {
		cause = strings.Join(strings.Fields(t.Redact(err.Error())), " ")
	}
	return &Error{text: t.Name + ": " + cause, cause: err}
}

// CheckHoldsKeys refuses a sentinel, which would pass for a server that lacks every command.
func (t *Target) CheckHoldsKeys() error {
	if t.Sentinel {
		return t.Explain(errors.New("the server is a sentinel, which holds no keys: name a primary that SENTINEL MASTERS lists, as in redis+sentinel://HOST:PORT/NAME"))
	}
	return nil
}

// CheckWritable refuses a sentinel and a read-only replica, whose refusals would pass for faults.
func (t *Target) CheckWritable() error {
	if t.ReadOnly {
		return t.Explain(errors.New("the server is a read-only replica, and the specs have to write: name its primary"))
	}
	return t.CheckHoldsKeys()
}
