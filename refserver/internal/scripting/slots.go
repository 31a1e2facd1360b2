package scripting

import (
	"github.com/respgauge/respgauge/internal/catalog"
	"github.com/respgauge/respgauge/refserver/internal/engine"
)

// keepToOneSlot holds a program in a cluster to the slot of its first key, unless
// its flags say otherwise. Routing has found that the command's own keys share a slot.
func (r *run) keepToOneSlot(command *engine.Command, request [][]byte) error {
	if r.call.Server.Mode != engine.Cluster || r.flags.has(undeclared|allowCrossSlotKeys) {
		return nil
	}
	if !r.hasSlot {
		r.slot, r.hasSlot = firstSlot(r.call.Command, r.call.Request)
	}
	switch slot, hasKey := firstSlot(command, request); {
	case !r.hasSlot:
		r.slot, r.hasSlot = slot, hasKey
	case hasKey && slot != r.slot:
		return engine.Error("ERR Script attempted to access keys that do not hash to the same slot")
	}
	return nil
}

func firstSlot(command *engine.Command, request [][]byte) (slot int, hasKey bool) {
	keys := command.Keys(request)
	if len(keys) == 0 {
		return 0, false
	}
	return catalog.Slot(request[keys[0].Position]), true
}
