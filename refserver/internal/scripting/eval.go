package scripting

import (
	"crypto/sha1"
	"strings"

	"github.com/respgauge/respgauge/internal/resp"
	"github.com/respgauge/respgauge/refserver/internal/engine"
	"github.com/respgauge/respgauge/refserver/internal/lua"
)

func (h *Host) evalCommands() engine.Handlers {
	return engine.Handlers{
		"eval":       h.eval,
		"eval_ro":    h.eval,
		"evalsha":    h.evalSHA,
		"evalsha_ro": h.evalSHA,

		"script|load":   h.scriptLoad,
		"script|exists": h.scriptExists,
		"script|flush":  h.scriptFlush,
		"script|kill":   func(c *engine.Call) error { return h.kill(c, scriptKind) },
		"script|debug":  scriptDebug,
		"script|help": engine.Help(
			"DEBUG NO: Accepted. This server has no debugger for YES or SYNC to start.",
			"EXISTS <sha1> [<sha1> ...]: Whether each script is in the cache.",
			"FLUSH [ASYNC|SYNC]: Empties the cache.",
			"KILL: Stops the running script, unless it has written.",
			"LOAD <script>: Adds a script to the cache without running it.",
		),
	}
}

// parseShebang leaves the first line's end in the body, so that lines keep their numbers.
func parseShebang(source string) (declared flags, body string, err error) {
	if !strings.HasPrefix(source, "#!") {
		return undeclared, source, nil
	}
	line, _, ended := strings.Cut(source, "\n")
	words, err := resp.Split(line)
	switch {
	case !ended:
		return 0, "", engine.Error("ERR Invalid script shebang")
	case err != nil:
		return 0, "", engine.Error("ERR Invalid engine in script shebang")
	case words[0] != "#!lua":
		return 0, "", engine.Errorf("Unexpected engine in script shebang: %s", words[0])
	}
	for _, option := range words[1:] {
		names, isFlags := strings.CutPrefix(option, "flags=")
		if !isFlags {
			return 0, "", engine.Errorf("Unknown lua shebang option: %s", option)
		}
		for name := range strings.SplitSeq(names, ",") {
			if names != "" && !declared.add(name) {
				return 0, "", engine.Errorf("Unexpected flag in script shebang: %s", name)
			}
		}
	}
	return declared, source[len(line):], nil
}

func (h *Host) eval(c *engine.Call) error {
	return h.evalWith(c, h.loadPassing)
}

func (h *Host) evalSHA(c *engine.Call) error {
	const errNoScript = engine.Error("NOSCRIPT No matching script. Please use EVAL.")
	if len(c.Args[0]) != 2*sha1.Size {
		return errNoScript
	}
	return h.evalWith(c, func(sha []byte) (*script, error) {
		if s := h.scripts.find(sha); s != nil {
			return s, nil
		}
		return nil, errNoScript
	})
}

// loadPassing loads a script for EVAL, which keeps only so many.
func (h *Host) loadPassing(source []byte) (*script, error) {
	s, isNew, err := h.scripts.load(source)
	if isNew && h.scripts.makeEvictable(s) {
		h.evicted++
	}
	return s, err
}

func (h *Host) evalWith(c *engine.Call, obtain func([]byte) (*script, error)) error {
	count, err := engine.Int(c.Args[1])
	if err != nil {
		return err
	}
	if err := checkKeyCount(count, c.Args[2:]); err != nil {
		return err
	}
	s, err := obtain(c.Args[0])
	if err != nil {
		return err
	}
	h.scripts.use(s)
	if h.scripts.machine == nil {
		h.scripts.machine = h.newScriptSandbox()
	}
	keys, args := splitArguments(h.scripts.machine, count, c.Args[2:])
	globals := h.scripts.machine.Globals
	globals.SetField("KEYS", keys)
	globals.SetField("ARGV", args)
	return h.execute(c, &s.program, h.scripts.machine)
}

// newScriptSandbox adds what older scripts call, and now has no effect.
func (h *Host) newScriptSandbox() *lua.Machine {
	redis := h.newRuntimeTable()
	for name, results := range map[string][]lua.Value{
		"replicate_commands": {lua.Bool(true)}, "breakpoint": {lua.Bool(false)}, "debug": nil,
	} {
		redis.SetField(name, lua.NewFunction(name, func(c lua.Call) []lua.Value { return c.Return(results...) }))
	}
	return newSandbox(redis)
}

func (h *Host) scriptLoad(c *engine.Call) error {
	s, _, err := h.scripts.load(c.Args[0])
	if err != nil {
		return err
	}
	c.Reply.Text(s.name)
	return nil
}

func (h *Host) scriptExists(c *engine.Call) error {
	c.Reply.Array(len(c.Args))
	for _, sha := range c.Args {
		c.Reply.Flag(h.scripts.find(sha) != nil)
	}
	return nil
}

func (h *Host) scriptFlush(c *engine.Call) error {
	if !engine.IsFlushMode(c.Args) {
		return engine.Error("ERR SCRIPT FLUSH only support SYNC|ASYNC option")
	}
	h.scripts = scriptCache{}
	c.Reply.OK()
	return nil
}

func scriptDebug(c *engine.Call) error {
	switch mode := c.Args[0]; {
	case engine.Is(mode, "NO"):
		c.Reply.OK()
		return nil
	case engine.Is(mode, "YES") || engine.Is(mode, "SYNC"):
		return engine.Error("ERR this server has no Lua debugger")
	}
	return engine.Error("ERR Use SCRIPT DEBUG YES/SYNC/NO")
}
