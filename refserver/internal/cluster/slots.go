package cluster

import (
	"slices"
	"strings"

	"github.com/respgauge/respgauge/internal/catalog"
	"github.com/respgauge/respgauge/refserver/internal/cluster/bus"
	"github.com/respgauge/respgauge/refserver/internal/cluster/member"
	"github.com/respgauge/respgauge/refserver/internal/engine"
)

func parseSlot(arg []byte) (int, error) {
	slot, err := engine.IntBetween(arg, 0, catalog.Slots-1)
	if err != nil {
		return 0, engine.Error("ERR Invalid or out of range slot")
	}
	return int(slot), nil
}

// chooseSlots reads the slots or ranges of a call. They must all have an owner, or all have none.
func (n *Node) chooseSlots(c *engine.Call, owned bool) (*bus.SlotSet, error) {
	width := 1
	if strings.HasSuffix(c.Command.Name, "range") {
		width = 2
	}
	if len(c.Args)%width != 0 {
		return nil, c.ArityError()
	}
	return parseRanges(c.Args, width, func(slot int) error {
		switch {
		case owned && n.Owner(slot) == nil:
			return engine.Errorf("Slot %d is already unassigned", slot)
		case !owned && n.Owner(slot) != nil:
			return engine.Errorf("Slot %d is already busy", slot)
		}
		return nil
	})
}

// parseRanges reads single slots if width is 1, and the ends of ranges if it is 2. Each slot has to pass the check.
func parseRanges(args [][]byte, width int, check func(slot int) error) (*bus.SlotSet, error) {
	numbers := make([]int, len(args))
	for i, arg := range args {
		var err error
		if numbers[i], err = parseSlot(arg); err != nil {
			return nil, err
		}
	}
	var chosen bus.SlotSet
	for ends := range slices.Chunk(numbers, width) {
		first, last := ends[0], ends[width-1]
		if first > last {
			return nil, engine.Errorf("start slot number %d is greater than end slot number %d", first, last)
		}
		for slot := first; slot <= last; slot++ {
			if err := check(slot); err != nil {
				return nil, err
			}
			if chosen.Has(slot) {
				return nil, engine.Errorf("Slot %d specified multiple times", slot)
			}
			chosen.Add(slot)
		}
	}
	return &chosen, nil
}

func (n *Node) addSlots(c *engine.Call) error {
	slots, err := n.chooseSlots(c, false)
	if err != nil {
		return err
	}
	if n.Me.Is(bus.Replica) {
		return engine.Error("ERR A replica cannot own slots")
	}
	n.Claim(slots)
	return nil
}

func (n *Node) deleteSlots(c *engine.Call) error {
	slots, err := n.chooseSlots(c, true)
	if err != nil {
		return err
	}
	for slot := range slots.All() {
		n.SetImporting(slot, nil)
		n.Assign(slot, nil)
	}
	return nil
}

func (n *Node) flushSlots(*engine.Call) error {
	if n.db.Len() > 0 {
		return engine.Error("ERR DB must be empty to perform CLUSTER FLUSHSLOTS.")
	}
	n.Release(n.Me)
	return nil
}

func (n *Node) setSlot(c *engine.Call) error {
	if n.Me.Is(bus.Replica) {
		return engine.Error("ERR Please use SETSLOT only with masters.")
	}
	slot, err := parseSlot(c.Args[0])
	if err != nil {
		return err
	}
	switch action, named := c.Args[1], len(c.Args) == 3; {
	case engine.Is(action, "MIGRATING") && named:
		err = n.startMigrating(slot, c.Args[2])
	case engine.Is(action, "IMPORTING") && named:
		err = n.startImporting(slot, c.Args[2])
	case engine.Is(action, "NODE") && named:
		err = n.finishMove(slot, c.Args[2])
	case engine.Is(action, "STABLE") && len(c.Args) == 2:
		n.SetMigrating(slot, nil)
		n.SetImporting(slot, nil)
	default:
		err = engine.Error("ERR Invalid CLUSTER SETSLOT action or number of arguments. Try CLUSTER HELP")
	}
	return err
}

// otherEnd finds the primary that a slot moves to or from.
func (n *Node) otherEnd(id []byte) (*member.Node, error) {
	switch other := n.Node(string(id)); {
	case other == nil || other.Is(bus.Handshake):
		return nil, engine.Errorf("I don't know about node %s", id)
	case other.Is(bus.Replica):
		return nil, engine.Error("ERR Target node is not a master")
	default:
		return other, nil
	}
}

func (n *Node) startMigrating(slot int, id []byte) error {
	if n.Owner(slot) != n.Me {
		return engine.Errorf("I'm not the owner of hash slot %d", slot)
	}
	to, err := n.otherEnd(id)
	if err == nil {
		n.SetMigrating(slot, to)
	}
	return err
}

func (n *Node) startImporting(slot int, id []byte) error {
	if n.Owner(slot) == n.Me {
		return engine.Errorf("I'm already the owner of hash slot %d", slot)
	}
	from, err := n.otherEnd(id)
	if err == nil {
		n.SetImporting(slot, from)
	}
	return err
}

func (n *Node) finishMove(slot int, id []byte) error {
	if _, err := n.lookup(id); err != nil {
		return err
	}
	to, err := n.otherEnd(id)
	switch {
	case err != nil:
		return err
	case n.db.SlotLen(slot) == 0:
		n.SetMigrating(slot, nil)
	case n.Owner(slot) == n.Me && to != n.Me:
		return engine.Errorf("Can't assign hashslot %d to a different node while I still hold keys for this hash slot.", slot)
	}
	n.Transfer(slot, to)
	return nil
}

func (n *Node) countKeysInSlot(c *engine.Call) error {
	slot, err := engine.Int(c.Args[0])
	if err != nil {
		return err
	}
	if slot < 0 || slot >= catalog.Slots {
		return engine.Error("ERR Invalid slot")
	}
	c.Reply.Count(n.db.SlotLen(int(slot)))
	return nil
}

func (n *Node) getKeysInSlot(c *engine.Call) error {
	slot, err := engine.Int(c.Args[0])
	if err != nil {
		return err
	}
	count, err := engine.Int(c.Args[1])
	if err != nil {
		return err
	}
	if slot < 0 || slot >= catalog.Slots || count < 0 {
		return engine.Error("ERR Invalid slot or number of keys")
	}
	count = min(count, int64(n.db.SlotLen(int(slot))))
	c.Reply.Array(int(count))
	for key := range n.db.SlotKeys(int(slot)) {
		if count--; count < 0 {
			break
		}
		c.Reply.Text(key)
	}
	return nil
}
