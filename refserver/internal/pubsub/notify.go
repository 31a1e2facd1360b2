package pubsub

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/respgauge/respgauge/refserver/internal/engine"
	"github.com/respgauge/respgauge/refserver/internal/keyspace"
)

// eventsByClass gives the events that each letter of notify-keyspace-events enables.
var eventsByClass = map[string]string{
	"g": "del expire persist rename_from rename_to move_from move_to copy_to restore",
	"$": "set setrange append incrby incrbyfloat setbit pfadd",
	"l": "lpush rpush lpop rpop linsert lset lrem ltrim sortstore",
	"s": "sadd srem spop sinterstore sunionstore sdiffstore",
	"h": "hset hdel hincrby hincrbyfloat",
	"z": "zadd zincr zrem zremrangebyscore zremrangebyrank zremrangebylex zpopmin zpopmax " +
		"zinterstore zunionstore zdiffstore zrangestore georadiusstore geosearchstore",
	"t": "xadd xtrim xdel xsetid xgroup-create xgroup-setid xgroup-destroy xgroup-createconsumer xgroup-delconsumer",
	"x": "expired",
	"e": "evicted",
	"m": "keymiss",
	"n": "new",
}

var classes = func() map[string]string {
	byEvent := map[string]string{}
	for class, events := range eventsByClass {
		for event := range strings.FieldsSeq(events) {
			byEvent[event] = class
		}
	}
	return byEvent
}()

// classOf returns an event's letter. Any event that Redis lacks is a module's.
func classOf(event string) string {
	return cmp.Or(classes[event], "d")
}

func (h *Hub) notifyOfKeyEvents(s *engine.Server) {
	const directive = "notify-keyspace-events"
	var enabled string
	s.Config.Follow(func() {
		enabled = strings.ReplaceAll(s.Config.String(directive), "A", "g$lshzxetd")
	}, directive)

	s.Hooks.KeyEvent = append(s.Hooks.KeyEvent, func(e *keyspace.Event) {
		if enabled == "" || e.Name == "" || !strings.Contains(enabled, classOf(e.Name)) {
			return
		}
		db := "@" + strconv.Itoa(e.DB.ID) + "__:"
		if strings.Contains(enabled, "K") {
			h.Deliver(Channel, "__keyspace"+db+string(e.Key), []byte(e.Name))
		}
		if strings.Contains(enabled, "E") {
			h.Deliver(Channel, "__keyevent"+db+e.Name, e.Key)
		}
	})
}
