package engine

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"github.com/respgauge/respgauge/internal/resp"
)

// ReplayError is a command of a log or a primary that this server cannot carry
// out, whatever its data. To go on past it would lose a write.
type ReplayError struct {
	// Request is the start of the command, as people type it.
	Request string
	Cause   error

	// hint is the limit of this server that is likely to be the reason.
	hint string
}

func (e *ReplayError) Error() string {
	return fmt.Sprintf("cannot %s: %s (%s)", e.Request, strings.TrimSpace(e.Cause.Error()), e.hint)
}

// Replay runs a request from a log or a primary, which no reply answers.
//
// A *ReplayError, which may come from within a transaction or a script, means
// that nothing more may be replayed. Any other error is one that the data caused,
// as in a repaired log or a writable replica, and Redis passes over those.
func (c *Client) Replay(request [][]byte) (err error) {
	s := c.server
	c.LastActive, c.replaying, c.unreplayable = s.Time.Network(), true, nil
	mark, failures := c.reply.Mark(), s.Stats.Errors
	if command, err := s.Commands.Resolve(request); err != nil {
		c.NoteFailure(request, err)
	} else {
		c.perform(command, request)
	}
	if c.unreplayable != nil {
		err = c.unreplayable
	} else if s.Stats.Errors > failures {
		err = firstError(c.reply.buf[mark:])
	}
	c.reply.Rewind(mark)
	c.flushPushes()
	return err
}

// NoteFailure tells the Replay in progress, if there is one, that a request failed.
func (c *Client) NoteFailure(request [][]byte, cause error) {
	principal := c.Principal()
	if !principal.replaying || principal.unreplayable != nil || causedByData(cause) {
		return
	}
	hint := "this server follows Redis " + Version
	if errors.Is(cause, errNoSuchDB) {
		hint = fmt.Sprint("databases is set to ", len(c.server.Keys.DBs()))
	}
	principal.unreplayable = &ReplayError{spellStart(request), cause, hint}
}

// Replayed reports whether the call comes from a log or a primary.
func (c *Call) Replayed() bool {
	return c.Server.loading || c.Client.Principal().replaying
}

// causedByData knows the errors that are harmless, so that any other stops a replay.
func causedByData(err error) bool {
	switch code, _, _ := strings.Cut(string(asReply(err)), " "); code {
	case "WRONGTYPE", "NOGROUP", "BUSYGROUP", "BUSYKEY", "INVALIDOBJ":
		return true
	}
	_, marked := errors.AsType[DataError](err)
	return marked
}

func spellStart(request [][]byte) string {
	const mostWords, mostBytes = 8, 40
	words := make([]string, min(len(request), mostWords))
	for i := range words {
		word := request[i]
		if words[i] = string(word[:min(len(word), mostBytes)]); len(word) > mostBytes {
			words[i] += "..."
		}
	}
	if len(request) > mostWords {
		words = append(words, "...")
	}
	return resp.Join(words...)
}

func firstError(wire []byte) error {
	reply, _ := resp.NewReader(bytes.NewReader(wire)).Read() // Without a reply there is no error.
	for _, element := range reply.Items {
		if element.IsError() {
			return element.Err()
		}
	}
	return reply.Err()
}
