package table

// WarmBatch is the most keys that one call of Warm takes.
const WarmBatch = 16

// Warm brings into the processor's cache what lookups of the keys will read, and
// sets found[i] to the value that keys[i] probably has, for reading, or to nil.
//
// A lookup in a large table waits for memory three times, each read depending on
// the last. Here each of those steps is a loop over all the keys with no branch
// on what it reads, so that the waits overlap. The result only keeps the
// compiler from dropping the reads.
func (t *Table[V]) Warm(keys [][]byte, found []*V) (sum int) {
	clear(found)
	if t.directory == nil {
		return 0
	}
	var probes [WarmBatch]struct {
		page  *page[V]
		hash  uint32
		entry *entry[V]
	}
	batch := probes[:len(keys)]
	for i, key := range keys {
		batch[i].hash = hashBytes(key)
		batch[i].page = t.pageOf(batch[i].hash)
	}
	for _, probe := range batch {
		sum += int(probe.page.index[probe.page.bucket(probe.hash)].place)
	}
	for i, probe := range batch {
		batch[i].entry = probe.page.withHash(probe.hash)
	}
	for i, probe := range batch {
		if probe.entry != nil {
			found[i] = &probe.entry.value
			sum += len(probe.entry.key)
		} else if entries := probe.page.entries; len(entries) < cap(entries) {
			sum += len(entries[:cap(entries)][len(entries)].key) // where a write would add the key
		}
	}
	for _, probe := range batch {
		if probe.entry != nil && probe.entry.key != "" {
			key := probe.entry.key
			sum += int(key[0] + key[len(key)-1]) // It may lie across two cache lines.
		}
	}
	return sum
}

// withHash returns the first entry with a hash, without reading the entry.
func (p *page[V]) withHash(hash uint32) *entry[V] {
	for i := p.bucket(hash); p.index[i].place != 0; i = p.next(i) {
		if p.index[i].hash == hash {
			return &p.entries[p.index[i].place-1]
		}
	}
	return nil
}
