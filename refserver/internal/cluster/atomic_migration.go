package cluster

import "github.com/respgauge/respgauge/refserver/internal/engine"

// This node starts no atomic slot migration, so CLUSTER MIGRATION is absent. The commands
// here are those that such a migration leaves in an append-only file and sends to replicas.

// trimSlots removes the keys that this node holds of slots that it does not serve.
func (n *Node) trimSlots(c *engine.Call) error {
	if !engine.Is(c.Args[0], "RANGES") {
		return engine.Error("ERR missing ranges argument")
	}
	count, err := engine.Int(c.Args[1])
	if err != nil {
		return err
	}
	ends := c.Args[2:]
	if len(ends)%2 != 0 || count != int64(len(ends)/2) {
		return engine.Error("ERR invalid number of ranges")
	}
	slots, err := parseRanges(ends, 2, func(slot int) error {
		// A log or a primary may know of a move before this node does.
		if n.Owner(slot) == n.Me && !c.Replayed() {
			return engine.Errorf("the slot %d is served by this node", slot)
		}
		return nil
	})
	if err != nil {
		return err
	}
	for slot := range slots.All() {
		n.db.DropSlot(slot)
	}
	c.Reply.OK()
	return nil
}

// syncSlots passes over a primary's news of its migrations, as the keys come and go by commands of their own.
func (n *Node) syncSlots(c *engine.Call) error {
	switch {
	case c.Replayed() && engine.Is(c.Args[0], "CONF"):
		c.Reply.OK()
		return nil
	case n.Member == nil:
		return errDisabled
	default:
		c.Client.Kill()
		return engine.Error("ERR CLUSTER SYNCSLOTS subcommands are only allowed for internal clients")
	}
}
