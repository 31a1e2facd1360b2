package rdbcheck

import (
	"fmt"
	"hash/maphash"

	"github.com/respgauge/respgauge/internal/rdb"
)

// supply adds to the copy the keys that it has lost and an older backup has. A key that only the backup
// has may have been deleted since, so it is set aside unless the damaged file shows that it still existed:
//
//   - its name is left at the start of the damage, or
//   - its database has lost exactly as many keys as only the backup has, and has gained none that can be seen.
func (s *Survey) supply(backup *Survey) error {
	if backup.unreadable != nil || s.content.header.Valkey != backup.content.header.Valkey && backup.content.header.Valkey {
		return fmt.Errorf("%s is %s, so it cannot supply keys to %s", backup.file.Path, backup.Format, s.file.Path)
	}
	seed := maphash.MakeSeed()
	id := func(db int, name []byte) uint64 { return inDatabase(maphash.Bytes(seed, name), db) }
	// have holds the keys of the copy, and gained counts those of each database that the backup lacks.
	have, kept, gained := map[uint64]bool{}, map[int]int64{}, map[int]int64{}
	note := func(db int, name []byte) {
		have[id(db, name)] = true
		kept[db]++
		gained[db]++
	}
	for _, key := range s.extras {
		note(key.db, key.name)
	}
	err := s.walk(func(record *rdb.Record) error {
		if record.Kind == rdb.KindKey {
			note(record.DB, record.Key)
		}
		return nil
	})
	if err != nil {
		return err
	}
	var missing []extra
	missed := map[int]int64{}
	err = backup.walk(func(record *rdb.Record) error {
		switch {
		case record.Kind != rdb.KindKey || backup.duplicates.dropped[record.Offset]:
		case have[id(record.DB, record.Key)]:
			gained[record.DB]--
		default:
			missed[record.DB]++
			missing = append(missing, extra{
				from: backup.content, db: record.DB, name: append([]byte{}, record.Key...), hasExpiry: record.HasExpiry,
				needs: record.Since(), parts: []part{{span: span{record.Offset, record.End}}},
			})
		}
		return nil
	})
	named := map[uint64]bool{}
	for _, d := range s.damages {
		named[id(d.db, d.name)] = d.name != nil
	}
	var aside []piece
	for _, key := range missing {
		claimed, isClaimed := s.claims[key.db]
		switch lost := claimed - kept[key.db]; {
		case isClaimed && lost <= 0:
		case !backup.NeedsConsent() && (named[id(key.db, key.name)] || isClaimed && lost == missed[key.db] && gained[key.db] == 0):
			s.extras, s.older = append(s.extras, key), append(s.older, key.name)
		default:
			aside = append(aside, piece{span: key.parts[0].span, db: key.db})
		}
	}
	if s.olderAside.pieces == nil && err == nil {
		s.olderAside, err = newPile(backup.content, aside)
	}
	return err
}
