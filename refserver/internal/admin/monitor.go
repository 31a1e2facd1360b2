package admin

import (
	"fmt"
	"strings"

	"github.com/respgauge/respgauge/internal/resp"
	"github.com/respgauge/respgauge/refserver/internal/engine"
)

// monitors are the clients that are shown every command.
type monitors struct {
	clients map[*engine.Client]bool
}

func runsScript(command *engine.Command) bool {
	return command.Group == "scripting" && command.Has("skip_monitor")
}

func (m *monitors) show(c *engine.Call) {
	source := c.Client.Addr
	switch {
	case c.Server.Loading():
		return
	case c.Client.Is(engine.Script):
		source = "lua"
	case c.Client.Unix():
		source = "unix:" + strings.TrimSuffix(source, ":0")
	}
	now := c.Server.Time.Data()
	line := fmt.Appendf(nil, "%d.%06d [%d %s]", now.Unix(), now.Nanosecond()/1000, c.Client.DB.ID, source)
	for _, word := range redacted(c) {
		line = append(append(line, ' '), resp.Quote(string(word))...)
	}
	for client := range m.clients {
		client.Push().Status(string(line))
	}
}

func (m *monitors) monitor(c *engine.Call) error {
	if !c.CanBlock() {
		return engine.Error("ERR MONITOR isn't allowed for DENY BLOCKING client")
	}
	if c.Client.Is(engine.Monitor | engine.Replica) {
		return nil
	}
	c.Client.Set(engine.Monitor, true)
	m.clients[c.Client] = true
	c.Reply.OK()
	return nil
}
