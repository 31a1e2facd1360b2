package admin

import (
	"math"
	"strings"

	"github.com/respgauge/respgauge/internal/catalog"
	"github.com/respgauge/respgauge/refserver/internal/cluster/bus"
	"github.com/respgauge/respgauge/refserver/internal/engine"
)

// hotKeysOptions are the arguments of HOTKEYS START.
type hotKeysOptions struct {
	byTime, byBytes      *ranking // nil for a metric that is not tracked
	count                int
	seconds, sampleRatio int64
	slots                *bus.SlotSet // nil for all
}

func parseHotKeysOptions(options engine.Options, ownsSlot func(int) bool) (o hotKeysOptions, err error) {
	count := int64(10)
	o.sampleRatio = 1
	for err = o.parseMetrics(&options); options.More() && err == nil; {
		switch {
		case options.Valued("COUNT", 1):
			count, err = positiveUpTo(options.Next(), 64, "ERR COUNT must be between 1 and 64")
		case options.Valued("DURATION", 1):
			o.seconds, err = positiveUpTo(options.Next(), 1_000_000, "ERR DURATION must be between 1 and 1000000")
		case options.Valued("SAMPLE", 1):
			o.sampleRatio, err = positiveUpTo(options.Next(), math.MaxInt32, "ERR SAMPLE ratio must be positive")
		case options.Valued("SLOTS", 1):
			err = o.parseSlots(&options, ownsSlot)
		default:
			err = engine.ErrSyntax
		}
	}
	o.count = int(count)
	return o, err
}

func positiveUpTo(arg []byte, most int64, otherwise engine.Error) (int64, error) {
	n, err := engine.IntBetween(arg, 1, most)
	if err != nil {
		return 0, otherwise
	}
	return n, nil
}

// parseMetrics passes over an unknown metric, as Redis does.
func (o *hotKeysOptions) parseMetrics(options *engine.Options) error {
	if !options.Valued("METRICS", 1) {
		return engine.Error("ERR METRICS parameter is required")
	}
	count, err := positiveUpTo(options.Next(), 2, "ERR METRICS count must be > 0 and <= 2")
	if err != nil {
		return err
	}
	for range count {
		if !options.More() {
			return engine.Error("ERR METRICS count does not match number of metric types provided")
		}
		name := strings.ToUpper(string(options.Next()))
		switch metric := map[string]**ranking{"CPU": &o.byTime, "NET": &o.byBytes}[name]; {
		case metric == nil:
		case *metric != nil:
			return engine.Errorf("METRICS %s defined more than once!", name)
		default:
			*metric = newRanking()
		}
	}
	if o.byTime == nil && o.byBytes == nil {
		return engine.Error("ERR METRICS no valid metrics passed. Supported: CPU|NET")
	}
	return nil
}

func (o *hotKeysOptions) parseSlots(options *engine.Options, ownsSlot func(int) bool) error {
	if ownsSlot == nil {
		return engine.Error("ERR SLOTS parameter cannot be used in non-cluster mode")
	}
	if o.slots != nil {
		return engine.Error("ERR SLOTS parameter already specified")
	}
	count, err := positiveUpTo(options.Next(), catalog.Slots, "ERR SLOTS count must be between 1 and 16384")
	if err != nil {
		return err
	}
	if count > int64(len(*options)) {
		return engine.Error("ERR not enough slot numbers provided")
	}
	o.slots = new(bus.SlotSet)
	for range count {
		n, err := engine.IntBetween(options.Next(), 0, catalog.Slots-1)
		switch slot := int(n); {
		case err != nil:
			return engine.Error("ERR Invalid or out of range slot")
		case !ownsSlot(slot):
			return engine.Errorf("slot %d not handled by this node", slot)
		case o.slots.Has(slot):
			return engine.Error("ERR duplicate slot number")
		default:
			o.slots.Add(slot)
		}
	}
	return nil
}
