package scripting

import (
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/respgauge/respgauge/internal/glob"
	"github.com/respgauge/respgauge/internal/rdb"
	"github.com/respgauge/respgauge/internal/resp"
	"github.com/respgauge/respgauge/refserver/internal/engine"
	"github.com/respgauge/respgauge/refserver/internal/lua"
)

func (h *Host) functionCommands() engine.Handlers {
	return engine.Handlers{
		"fcall":    h.fcall,
		"fcall_ro": h.fcall,

		"function|load":    h.functionLoad,
		"function|delete":  h.functionDelete,
		"function|flush":   h.functionFlush,
		"function|list":    h.functionList,
		"function|stats":   h.functionStats,
		"function|kill":    func(c *engine.Call) error { return h.kill(c, functionKind) },
		"function|dump":    h.functionDump,
		"function|restore": h.functionRestore,
		"function|help": engine.Help(
			"DELETE <library>: Removes a library and its functions.",
			"DUMP: Every library, as a payload for RESTORE.",
			"FLUSH [ASYNC|SYNC]: Removes every library.",
			"KILL: Stops the running function, unless it has written.",
			"LIST [LIBRARYNAME <pattern>] [WITHCODE]: The libraries and their functions.",
			"LOAD [REPLACE] <code>: Adds a library.",
			"RESTORE <payload> [FLUSH|APPEND|REPLACE]: Adds all the libraries in a payload, or none.",
			"STATS: The running function, and how many there are.",
		),
	}
}

func (h *Host) fcall(c *engine.Call) error {
	l := &h.libraries
	f := l.functions[strings.ToLower(string(c.Args[0]))]
	if f == nil {
		return engine.Error("ERR Function not found")
	}
	count, err := engine.Int(c.Args[1])
	if err != nil {
		return engine.Error("ERR Bad number of keys provided")
	}
	if err := checkKeyCount(count, c.Args[2:]); err != nil {
		return err
	}
	keys, args := splitArguments(l.machine, count, c.Args[2:])
	return l.host.execute(c, &f.program, l.machine, keys, args)
}

func (h *Host) functionLoad(c *engine.Call) error {
	how, last := creating, len(c.Args)-1
	for _, option := range c.Args[:last] {
		if !engine.Is(option, "REPLACE") {
			return engine.Errorf("Unknown option given: %s", option)
		}
		how = replacing
	}
	added, err := h.libraries.loadFor(c, []string{string(c.Args[last])}, how)
	if err != nil {
		return err
	}
	c.Changed()
	c.Reply.Text(slices.Collect(maps.Keys(added))[0])
	return nil
}

func (h *Host) functionDelete(c *engine.Call) error {
	if !h.libraries.remove(string(c.Args[0])) {
		return engine.DataError("ERR Library not found")
	}
	c.Changed()
	c.Reply.OK()
	return nil
}

func (h *Host) functionFlush(c *engine.Call) error {
	if len(c.Args) > 1 {
		return c.SubcommandError()
	}
	if !engine.IsFlushMode(c.Args) {
		return engine.Error("ERR FUNCTION FLUSH only supports SYNC|ASYNC option")
	}
	h.libraries.Flush()
	c.Changed()
	c.Reply.OK()
	return nil
}

func (h *Host) functionList(c *engine.Call) error {
	pattern, filtered, withCode := "*", false, false
	for options := engine.Options(c.Args); options.More(); {
		switch {
		case !withCode && options.Flag("WITHCODE"):
			withCode = true
		case !filtered && options.Valued("LIBRARYNAME", 1):
			pattern, filtered = string(options.Next()), true
		case !filtered && options.Flag("LIBRARYNAME"):
			return engine.Error("ERR library name argument was not given")
		default:
			return engine.Errorf("Unknown argument %s", options.Next())
		}
	}
	listed := slices.DeleteFunc(h.libraries.sorted(), func(lib *library) bool { return !glob.MatchFold(pattern, lib.name) })
	c.Reply.Array(len(listed))
	for _, lib := range listed {
		lib.describe(c.Reply, withCode)
	}
	return nil
}

func (lib *library) describe(out *engine.Reply, withCode bool) {
	fields := out.OpenMap()
	fields.Field("library_name").Text(lib.name)
	fields.Field("engine").Text("LUA")
	fields.Field("functions").Array(len(lib.functions))
	for _, key := range slices.Sorted(maps.Keys(lib.functions)) {
		f := lib.functions[key]
		description, described := lua.ToString(f.description)
		out.Map(3)
		out.Field("name").Text(f.name)
		out.Field("description").BulkOrNull([]byte(description), described)
		out.Field("flags").StatusSet(f.flags.names()...)
	}
	if withCode {
		fields.Field("library_code").Text(lib.source)
	}
	fields.Close()
}

func (h *Host) functionStats(c *engine.Call) error {
	l := &h.libraries
	c.Reply.Map(2)
	c.Reply.Field("running_script")
	switch r := l.host.running; {
	case r == nil:
		c.Reply.Null()
	case r.kind == scriptKind:
		return r.kind.busyError()
	default:
		c.Reply.Map(3)
		c.Reply.Field("name").Text(r.name)
		c.Reply.Field("command").Raw(resp.AppendCommand(nil, r.call.Request...))
		c.Reply.Field("duration_ms").Int(time.Since(r.started).Milliseconds())
	}
	c.Reply.Field("engines").Map(1)
	c.Reply.Field("LUA").Map(2)
	c.Reply.Field("libraries_count").Count(len(l.byName))
	c.Reply.Field("functions_count").Count(len(l.functions))
	return nil
}

func (h *Host) functionDump(c *engine.Call) error {
	c.Reply.Bulk(rdb.DumpFunctions(h.libraries.Sources()))
	return nil
}

var policies = map[string]policy{"APPEND": appending, "REPLACE": replacing, "FLUSH": flushing}

func (h *Host) functionRestore(c *engine.Call) error {
	if len(c.Args) > 2 {
		return c.SubcommandError()
	}
	how, known := appending, true
	if len(c.Args) == 2 {
		how, known = policies[strings.ToUpper(string(c.Args[1]))]
	}
	if !known {
		return engine.Error("ERR Wrong restore policy given, value should be either FLUSH, APPEND or REPLACE.")
	}
	sources, err := rdb.RestoreFunctions(c.Args[0], rdb.LatestVersion)
	switch {
	case errors.Is(err, rdb.ErrPayloadFooter):
		return engine.Error("ERR DUMP payload version or checksum are wrong")
	case errors.Is(err, rdb.ErrPreGAFunction):
		return engine.Error("ERR Pre-GA function format not supported")
	case errors.Is(err, rdb.ErrNotFunction):
		return engine.Error("ERR given type is not a function")
	case err != nil:
		return engine.Error("ERR Failed loading library payload")
	}
	if _, err := h.libraries.loadFor(c, sources, how); err != nil {
		return err
	}
	c.Changed()
	c.Reply.OK()
	return nil
}
