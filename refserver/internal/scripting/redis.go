package scripting

import (
	"cmp"
	"crypto/sha1"
	"encoding/hex"
	"io"
	"log/slog"
	"math"
	"strings"

	"github.com/respgauge/respgauge/internal/resp"
	"github.com/respgauge/respgauge/refserver/internal/engine"
	"github.com/respgauge/respgauge/refserver/internal/lua"
	"github.com/respgauge/respgauge/refserver/internal/number"
)

// logLevels are indexed by redis.LOG_DEBUG and its like.
var logLevels = []slog.Level{slog.LevelDebug, slog.LevelDebug, slog.LevelInfo, slog.LevelWarn}

// newRedisTable returns functions together with what even a loading library may use.
func (h *Host) newRedisTable(functions map[string]lua.Builtin) *lua.Table {
	functions["log"] = h.log
	t := lua.NewLibrary(functions)
	for level, name := range []string{"DEBUG", "VERBOSE", "NOTICE", "WARNING"} {
		t.SetField("LOG_"+name, lua.Number(level))
	}
	t.SetField("REDIS_VERSION", lua.String(engine.Version))
	t.SetField("REDIS_VERSION_NUM", lua.Number(engine.VersionNumber()))
	return t
}

// newRuntimeTable returns the redis table of a running script or function.
func (h *Host) newRuntimeTable() *lua.Table {
	t := h.newRedisTable(map[string]lua.Builtin{
		"call":          func(c lua.Call) []lua.Value { return raiseIfError(c, h.command(c)) },
		"pcall":         func(c lua.Call) []lua.Value { return c.Return(h.command(c)) },
		"acl_check_cmd": h.checkACL,
		"set_repl":      h.setReplication,
		"setresp":       h.setProtocol,
		"sha1hex":       sha1Hex,
		"error_reply":   replyMaker("err", withCode),
		"status_reply":  replyMaker("ok", func(text string) string { return text }),
	})
	for name, audience := range map[string]engine.Audience{
		"NONE": 0, "AOF": engine.AOF, "REPLICA": engine.Replicas, "SLAVE": engine.Replicas, "ALL": engine.Everyone,
	} {
		t.SetField("REPL_"+name, lua.Number(audience))
	}
	return t
}

func errorReply(text string) lua.Value {
	return lua.NewRecord("err", lua.String(text))
}

// require raises an error reply unless a condition holds.
func require(c lua.Call, holds bool, problem string) {
	if !holds {
		c.Raise(errorReply("ERR " + problem))
	}
}

func raiseIfError(c lua.Call, reply lua.Value) []lua.Value {
	if field(reply, "err").Kind() == lua.StringKind {
		c.Raise(reply)
	}
	return c.Return(reply)
}

// requestOf returns a request that lasts until the next.
func (h *Host) requestOf(c lua.Call) ([][]byte, error) {
	if len(c.Args) == 0 {
		return nil, engine.Error("ERR Please specify at least one argument for this redis lib call")
	}
	request, words := h.request[:0], h.words[:0]
	for _, arg := range c.Args {
		start := len(words)
		if text, isString := arg.AsString(); isString {
			c.Spend(len(text))
			words = append(words, text...)
		} else if n, isNumber := arg.AsNumber(); isNumber {
			words = appendArgument(words, n)
		} else {
			return nil, engine.Error("ERR Lua redis lib command arguments must be strings or integers")
		}
		request = append(request, words[start:len(words):len(words)])
	}
	return request, nil
}

// appendArgument spells a number as a score is spelled, but NaN has a sign and zero has none.
func appendArgument(dst []byte, n float64) []byte {
	switch {
	case n == 0:
		return append(dst, '0')
	case math.IsNaN(n) && math.Signbit(n):
		dst = append(dst, '-')
	}
	return number.AppendFloat(dst, n)
}

// command is redis.pcall.
func (h *Host) command(c lua.Call) lua.Value {
	const stepsPerCommand = 200
	c.Spend(stepsPerCommand)
	request, err := h.requestOf(c)
	if err != nil {
		return errorReply(err.Error())
	}
	command, err := h.server.Commands.Resolve(request)
	if command == nil {
		h.client.NoteFailure(request, err)
		return h.refuse(engine.Error("ERR Unknown Redis command called from script"))
	}
	if err != nil {
		err = engine.Error("ERR Wrong number of args calling Redis command from script")
	} else {
		err = h.admitCommand(command, request)
	}
	if err != nil {
		command.Stats.Rejected++
		h.client.NoteFailure(request, err)
		return h.refuse(err)
	}
	h.running.wrote = h.running.wrote || command.Writes()
	reply := replyReader{c.Machine, h.client.Run(command, request)}
	if size, err := resp.Scan(reply.rest); size == 0 {
		return errorReply("ERR the reply of " + command.Name + " cannot be read: " + cmp.Or(err, io.ErrUnexpectedEOF).Error())
	}
	return reply.read()
}

// refuse answers a command that will not run. INFO counts the error even if the script catches it.
func (h *Host) refuse(err error) lua.Value {
	h.server.Stats.CountError(err)
	return commandError(lua.String(err.Error()))
}

func (h *Host) checkACL(c lua.Call) []lua.Value {
	request, err := h.requestOf(c)
	if err != nil {
		c.Raise(errorReply(err.Error()))
	}
	command, err := h.server.Commands.Resolve(request)
	require(c, command != nil, "Invalid command passed to redis.acl_check_cmd()")
	require(c, err == nil, "Wrong number of args for redis.acl_check_cmd()")
	return c.Return(lua.Bool(h.server.Users.Allows(h.client.Caller, command, request)))
}

func (h *Host) setReplication(c lua.Call) []lua.Value {
	require(c, len(c.Args) == 1, "redis.set_repl() requires one argument.")
	n, _ := lua.ToNumber(c.Arg(1))
	require(c, n >= 0 && n <= float64(engine.Everyone), "Invalid replication flags. Use REPL_AOF, REPL_REPLICA, REPL_ALL or REPL_NONE.")
	h.client.Withheld = engine.Everyone&^engine.Audience(n) | h.running.call.Client.Withheld
	return nil
}

func (h *Host) setProtocol(c lua.Call) []lua.Value {
	require(c, len(c.Args) == 1, "redis.setresp() requires one argument.")
	version, _ := lua.ToNumber(c.Arg(1))
	require(c, version == 2 || version == 3, "RESP version must be 2 or 3.")
	h.client.SetProtocol(int(version))
	return nil
}

func (h *Host) log(c lua.Call) []lua.Value {
	require(c, len(c.Args) >= 2, "redis.log() requires two arguments or more.")
	level, isNumber := lua.ToNumber(c.Arg(1))
	require(c, isNumber, "First argument must be a number (log level).")
	require(c, level >= 0 && level < float64(len(logLevels)), "Invalid log level.")
	const longest = 1024
	var words []string
	for _, arg := range c.Args[1:] {
		if text, isText := lua.ToString(arg); isText {
			words = append(words, text[:min(len(text), longest)])
		}
	}
	h.server.Log.Log(h.server.Context(), logLevels[int(level)], "a script says", "text", strings.Join(words, " "))
	return nil
}

func digest(text []byte) string {
	sum := sha1.Sum(text)
	return hex.EncodeToString(sum[:])
}

func sha1Hex(c lua.Call) []lua.Value {
	require(c, len(c.Args) == 1, "wrong number of arguments")
	text, _ := lua.ToString(c.Arg(1))
	c.Reserve(len(text))
	return c.Return(lua.String(digest([]byte(text))))
}

func replyMaker(name string, spell func(string) string) lua.Builtin {
	return func(c lua.Call) []lua.Value {
		text, isString := c.Arg(1).AsString()
		if !isString || len(c.Args) > 1 {
			return c.Return(errorReply("ERR wrong number or type of arguments"))
		}
		return c.Return(lua.NewRecord(name, lua.String(spell(text))))
	}
}

// withCode takes the first of several words for the error's code.
func withCode(text string) string {
	text = strings.Trim(strings.TrimPrefix(text, "-"), "\r\n")
	if !strings.Contains(text, " ") {
		return "ERR " + text
	}
	return text
}
