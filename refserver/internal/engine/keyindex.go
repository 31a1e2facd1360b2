package engine

// dbKey names a key in any database.
type dbKey struct {
	db  int
	key string
}

// keyIndex holds something for some keys, such as the clients that wait on them.
// It is empty when no key has anything, which makes the usual lookup free.
type keyIndex[V any] map[int]map[string]V

func (x keyIndex[V]) set(k dbKey, v V) {
	if x[k.db] == nil {
		x[k.db] = map[string]V{}
	}
	x[k.db][k.key] = v
}

func (x keyIndex[V]) remove(k dbKey) {
	delete(x[k.db], k.key)
	if len(x[k.db]) == 0 {
		delete(x, k.db)
	}
}

func (x keyIndex[V]) len() int {
	n := 0
	for _, keys := range x {
		n += len(keys)
	}
	return n
}
