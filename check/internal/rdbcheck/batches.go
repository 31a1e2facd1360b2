package rdbcheck

import (
	"hash/maphash"
	"iter"
	"math"
	"runtime"
	"sync"

	"github.com/respgauge/respgauge/internal/rdb"
)

const (
	sectionSize = 2 << 20
	maxReaders  = 8
	// A reader that starts anywhere is in step with the real records after this many valid keys, all but surely.
	warmUp = 16
	// maxGuesses is how far into its section a reader looks for a key.
	maxGuesses = 32 << 10
)

// batch is a run of ordinary keys that was validated ahead of the walk, on another core. Its start is a
// guess. It counts only if the walk arrives at exactly that offset, so a wrong guess costs only time.
type batch struct {
	span
	hashes   []uint64
	expiring int64
	needs    rdb.Header
	// refusedBy has the servers that refuse some key. If one is new, the walk reads the keys itself to name the first.
	refusedBy rdb.Servers
}

// sectionReader reads one batch after another in the same memory.
type sectionReader struct {
	scanner *rdb.Scanner
	seed    maphash.Seed
	batch   batch
	done    chan struct{}
}

// readAhead yields a batch, which may be empty, for each section of a large file in turn. It leaves out the
// sections that lie behind the walk's offset, as a large key makes them. A batch is valid until the next.
func (c content) readAhead(seed maphash.Seed, offset *int64) iter.Seq[*batch] {
	return func(yield func(*batch) bool) {
		readers := min(runtime.GOMAXPROCS(0), maxReaders)
		if c.size < 2*sectionSize {
			return
		}
		var running sync.WaitGroup
		defer running.Wait()
		var queue []*sectionReader
		start := int64(0)
		enqueue := func(r *sectionReader) {
			if start = max(start, *offset); start < c.size {
				section := span{start, min(start+sectionSize, c.size)}
				start, queue = section.end, append(queue, r)
				running.Go(func() {
					r.read(section)
					r.done <- struct{}{}
				})
			}
		}
		for range readers + 1 {
			enqueue(&sectionReader{scanner: c.scanner(), seed: seed, done: make(chan struct{}, 1)})
		}
		for ; len(queue) > 0; queue = queue[1:] {
			r := queue[0]
			if <-r.done; !yield(&r.batch) {
				return
			}
			enqueue(r)
		}
	}
}

// nextKey reads a record, and reports whether it is a key that a tally only counts.
func (r *sectionReader) nextKey() (*rdb.Record, bool) {
	record, err := r.scanner.Next()
	return record, err == nil && record.Kind == rdb.KindKey && len(record.Key) > 0 && record.Module == 0 && record.Flaw == nil && !record.HasMetadata
}

// findStart returns an offset in the section that is likely to be a record's.
func (r *sectionReader) findStart(section span) (start int64, found bool) {
	for guess, spent := section.start, int64(0); guess < section.start+maxGuesses && spent <= sectionSize; guess++ {
		r.scanner.Restrict(guess, min(section.end, guess+maxGuesses*4))
		if !mayStartKey(r.scanner.Peek(2)) {
			continue
		}
		for sound := 1; ; sound++ {
			record, ok := r.nextKey()
			if ok && sound == warmUp {
				return record.End, true
			}
			if !ok {
				spent += record.End - guess
				break
			}
		}
	}
	return section.start, false
}

// mayStartKey spares findStart the costliest wrong guesses. Nearly any bytes pass for a long collection of
// strings, so one is tried only if its name's length is not a text character.
func mayStartKey(head []byte) bool {
	if len(head) < 2 {
		return false
	}
	t := rdb.Type(head[0])
	return t.Name() == "string" || t.IsPacked() || t.Name() != "" && head[1] < ' '
}

func (r *sectionReader) read(section span) {
	b := &r.batch
	start, found := r.findStart(section)
	if *b = (batch{span: span{start, start}, hashes: b.hashes[:0]}); !found {
		return
	}
	add := func(name []byte, hasExpiry bool) {
		b.hashes = append(b.hashes, maphash.Bytes(r.seed, name))
		if hasExpiry {
			b.expiring++
		}
	}
	for r.scanner.Restrict(start, section.end); ; {
		b.end = r.scanner.SkimStrings(add)
		record, ok := r.nextKey()
		if !ok {
			return
		}
		b.needs, b.refusedBy = newer(b.needs, record.Since()), b.refusedBy|record.RefusedBy
		add(record.Key, record.HasExpiry)
	}
}

// skim tallies a file from its first record to its end marker or first fault, as a walk would.
func (t *tally) skim(c content) error {
	scanner := c.scanner()
	offset, db := int64(rdb.HeaderSize), 0
	readTo := func(limit int64) error {
		for offset < limit && t.end == 0 {
			record, err := scanner.Next()
			if err == nil {
				err = t.add(record)
			}
			if err != nil {
				return err
			}
			offset, db = record.End, record.DB
		}
		return nil
	}
	for b := range c.readAhead(t.seed, &offset) {
		if err := readTo(b.start); err != nil || t.end != 0 {
			return err
		}
		if offset == b.start && len(b.hashes) > 0 && t.refusedBy.Has(b.refusedBy) {
			t.addBatch(b, db)
			offset = b.end
			scanner.Restrict(offset, c.size)
		}
	}
	return readTo(math.MaxInt64)
}
