package pubsub

import (
	"strconv"
	"strings"

	"github.com/respgauge/respgauge/refserver/internal/keyspace"
)

// eventsByClass gives the events that each letter of notify-keyspace-events enables.
var eventsByClass = map[string]string{
	"g": "del expire persist rename_from rename_to move_from move_to copy_to restore",
	"$": "set setrange append incrby incrbyfloat setbit pfadd",
	"l": "lpush rpush lpop rpop linsert lset lrem ltrim sortstore",
	"s": "sadd srem spop sinterstore sunionstore sdiffstore",
	"h": "hset hdel hincrby hincrbyfloat hexpire hpersist hexpired",
	"z": "zadd zincr zrem zremrangebyscore zremrangebyrank zremrangebylex zpopmin zpopmax " +
		"zinterstore zunionstore zdiffstore zrangestore georadiusstore geosearchstore",
	"t": "xadd xtrim xdel xsetid xgroup-create xgroup-setid xgroup-destroy xgroup-createconsumer xgroup-delconsumer",
	"a": "arset armset ardel ardelrange arinsert arring arseek",
	"x": "expired",
	"e": "evicted",
	"m": "keymiss",
	"n": "new",
	"o": "overwritten",
	"c": "type_changed",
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

// KeyEvent sends the notification of an event that has a name.
func (h *Hub) KeyEvent(e *keyspace.Event) {
	if h.notified != "" && e.Name != "" {
		h.Notify(classes[e.Name], e.DB, e.Key, e.Name)
		h.notifyFields(e)
	}
}

// Notify sends a keyspace notification, if notify-keyspace-events has any of the letters of its classes.
func (h *Hub) Notify(letters string, db *keyspace.DB, key []byte, event string) {
	if !strings.ContainsAny(h.notified, letters) {
		return
	}
	suffix := "@" + strconv.Itoa(db.ID) + "__:"
	if strings.Contains(h.notified, "K") {
		h.Deliver(Channel, "__keyspace"+suffix+string(key), []byte(event))
	}
	if strings.Contains(h.notified, "E") {
		h.Deliver(Channel, "__keyevent"+suffix+event, key)
	}
}
