package admin

import (
	"slices"

	"github.com/respgauge/respgauge/refserver/internal/config"
	"github.com/respgauge/respgauge/refserver/internal/engine"
)

// redacted returns a call's request as SLOWLOG and MONITOR may show it, without
// passwords. It goes by the words alone, so a mistyped command is covered too.
func redacted(c *engine.Call) [][]byte {
	shown := slices.Clone(c.Request)
	args := shown[len(shown)-len(c.Args):]
	hide := func(from, count int) {
		for i := from; i < min(from+count, len(args)); i++ {
			args[i] = []byte("(redacted)")
		}
	}
	hideAfter := func(keyword string, count int) {
		for i, arg := range c.Args {
			if engine.Is(arg, keyword) {
				hide(i+1, count)
			}
		}
	}
	switch c.Command.Name {
	case "auth", "acl|setuser", "acl|getuser", "acl|deluser":
		hide(0, len(args))
	case "hello":
		hideAfter("AUTH", 2)
	case "migrate":
		hideAfter("AUTH", 1)
		hideAfter("AUTH2", 2)
	case "config|set":
		for i, arg := range c.Args {
			if config.Secret(string(arg)) {
				hide(i+1, 1)
			}
		}
	}
	return shown
}
