package admin

import "github.com/respgauge/respgauge/refserver/internal/engine"

// Clients and tools probe for modules, and know only the answer of a Redis that has none.
func init() {
	engine.Register(map[string]engine.Handler{
		"module|list": func(c *engine.Call) error { return c.Reply.EmptyArray() },
	})
}
