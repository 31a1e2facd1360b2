package keyspace

import "github.com/respgauge/respgauge/internal/packed"

// A write takes a small collection out of its record and into a box, where it can grow and where a handler can hold
// on to it. It goes back a little later, so that a busy key is not copied for each command.

// maxUnsettled is how many small collections may wait in boxes.
const maxUnsettled = 256

// unsettled names a key whose value may fit its record.
type unsettled struct {
	db  *DB
	key string
}

// noteBoxed remembers a key that was just stored in a box.
func (db *DB) noteBoxed(key string) {
	db.space.unsettled = append(db.space.unsettled, unsettled{db, key})
}

// SettleIfDue is Settle, if many collections wait for it.
func (k *Keyspace) SettleIfDue() {
	if len(k.unsettled) >= maxUnsettled {
		k.Settle()
	}
}

// Settle puts the small collections back into their records. No handler may be running,
// since the values that Edit has returned are then no longer the keys'.
func (k *Keyspace) Settle() {
	for _, u := range k.unsettled {
		key := packed.Bytes(u.key)
		if e := u.db.locate(key); e.exists() && e.box() != nil {
			if c, fits := inlineContent(e.box().value); fits {
				u.db.write(&e, key, c, e.usage(), e.deadline())
			}
		}
	}
	clear(k.unsettled)
	if k.unsettled = k.unsettled[:0]; cap(k.unsettled) > 4*maxUnsettled {
		k.unsettled = nil // A script has written to very many.
	}
}
