package pubsub

import (
	"bytes"
	"strconv"
	"strings"

	"github.com/respgauge/respgauge/refserver/internal/keyspace"
)

// notifyFields sends the subkey notifications, which name the fields of a hash. Each has a letter of its own:
//
//	S  __subkeyspace@0__:key              event|fields
//	T  __subkeyevent@0__:event            3:key|fields
//	I  __subkeyspaceitem@0__:key\nfield   event
//	V  __subkeyspaceevent@0__:event|key   fields
//
// The fields are listed with their lengths, as in 4:name,3:age.
func (h *Hub) notifyFields(e *keyspace.Event) {
	if len(e.Fields.Words) == 0 || !strings.Contains(h.notified, "h") || !strings.ContainsAny(h.notified, "STIV") {
		return
	}
	var counted []string
	for name := range e.Fields.Names() {
		counted = append(counted, withLength(name))
	}
	fields, key, db := strings.Join(counted, ","), string(e.Key), "@"+strconv.Itoa(e.DB.ID)+"__:"
	if strings.Contains(h.notified, "S") {
		h.Deliver(Channel, "__subkeyspace"+db+key, []byte(e.Name+"|"+fields))
	}
	if strings.Contains(h.notified, "T") {
		h.Deliver(Channel, "__subkeyevent"+db+e.Name, []byte(withLength(e.Key)+"|"+fields))
	}
	// A line end in the key would make the channel ambiguous.
	if strings.Contains(h.notified, "I") && !bytes.ContainsRune(e.Key, '\n') {
		for name := range e.Fields.Names() {
			h.Deliver(Channel, "__subkeyspaceitem"+db+key+"\n"+string(name), []byte(e.Name))
		}
	}
	if strings.Contains(h.notified, "V") {
		h.Deliver(Channel, "__subkeyspaceevent"+db+e.Name+"|"+key, []byte(fields))
	}
}

func withLength(name []byte) string {
	return strconv.Itoa(len(name)) + ":" + string(name)
}
