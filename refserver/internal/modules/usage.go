package modules

import "C"

import (
	"time"

	"github.com/respgauge/respgauge/refserver/internal/keyspace"
)

// usage returns the key's record of use. The eviction policy decides its form.
func (k *key) usage() (item keyspace.Item, found, byFrequency bool) {
	item, found = k.item()
	return item, found, found && k.ctx.host.server.Keys.Eviction.Policy.ByFrequency()
}

//export apiGetLRU
func apiGetLRU(ref keyRef, millis *int64) status {
	item, found, byFrequency := ref.get().usage()
	if *millis = -1; found && !byFrequency {
		*millis = item.Idle.Milliseconds()
	}
	return statusOf(found)
}

//export apiSetLRU
func apiSetLRU(ref keyRef, millis int64) status {
	k := ref.get()
	if _, found, byFrequency := k.usage(); !found || byFrequency || millis < 0 {
		return failed
	}
	k.db.SetIdle(k.name, time.Duration(millis)*time.Millisecond)
	return ok
}

//export apiGetLFU
func apiGetLFU(ref keyRef, counter *int64) status {
	item, found, byFrequency := ref.get().usage()
	if *counter = -1; byFrequency {
		*counter = int64(item.Frequency)
	}
	return statusOf(found)
}

//export apiSetLFU
func apiSetLFU(ref keyRef, counter int64) status {
	k := ref.get()
	if _, _, byFrequency := k.usage(); !byFrequency || int64(uint8(counter)) != counter {
		return failed
	}
	k.db.SetFrequency(k.name, uint8(counter))
	return ok
}
