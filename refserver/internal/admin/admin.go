// Package admin owns the commands about connections and the server itself:
// logging in, CLIENT, CONFIG, COMMAND, INFO, and the means to watch a server.
package admin

import "github.com/respgauge/respgauge/refserver/internal/engine"

// Admin is the state of those commands: the slow log, the monitors and the hot keys.
type Admin struct {
	// OwnsSlot tells the slots of a cluster's node. It is nil in any other mode.
	OwnsSlot func(slot int) bool

	server   *engine.Server
	slowlog  slowlog
	monitors monitors
	hotKeys  *hotKeys // nil unless HOTKEYS has results
	process  processMemory
}

// New returns an Admin that has recorded nothing.
func New(s *engine.Server) *Admin {
	a := &Admin{server: s, monitors: monitors{map[*engine.Client]bool{}}}
	s.Config.Follow(func() { a.slowlog.trim(s.Config.SlowlogMaxLen) }, "slowlog-max-len")
	return a
}

// Handlers returns the part's commands.
func (a *Admin) Handlers() engine.Handlers {
	return engine.Merge(
		clientCommands, commandCommands, configCommands, connectionCommands, debugCommands, infoCommands,
		latencyCommands, serverCommands, a.memoryCommands(), a.hotKeysCommands(), a.slowlog.commands(),
		engine.Handlers{"monitor": a.monitors.monitor},
	)
}

// BeforeCall shows a script to monitors, ahead of the commands that it calls.
func (a *Admin) BeforeCall(c *engine.Call) {
	if len(a.monitors.clients) > 0 && runsScript(c.Command) {
		a.monitors.show(c)
	}
}

// AfterCall shows any other command, logs a slow one, and charges its keys for it.
func (a *Admin) AfterCall(c *engine.Call) {
	if len(a.monitors.clients) > 0 && !c.Retry && !c.Command.Has("admin") && !c.Command.Has("skip_monitor") {
		a.monitors.show(c)
	}
	if threshold := c.Server.Config.SlowlogLogSlowerThan; threshold >= 0 && c.Duration.Microseconds() >= threshold {
		a.slowlog.add(c)
	}
	if a.hotKeys != nil {
		a.hotKeys.record(c)
	}
}

// Settled has nothing to do.
func (*Admin) Settled() {}

// ResetClient ends a client's MONITOR.
func (a *Admin) ResetClient(client *engine.Client) {
	delete(a.monitors.clients, client)
}
