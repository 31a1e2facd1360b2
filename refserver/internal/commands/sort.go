package commands

import (
	"bytes"
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/respgauge/respgauge/internal/catalog"
	"github.com/respgauge/respgauge/internal/packed"
	"github.com/respgauge/respgauge/refserver/internal/engine"
	"github.com/respgauge/respgauge/refserver/internal/keyspace"
	"github.com/respgauge/respgauge/refserver/internal/number"
	"github.com/respgauge/respgauge/refserver/internal/value"
)

var sortCommands = engine.Handlers{"sort": sortKey, "sort_ro": sortKey}

// sorting is the request of SORT or SORT_RO.
type sorting struct {
	descending, alphabetic, unsorted bool
	// A negative count is no limit.
	offset, count int64
	// by is the pattern of the keys to sort by, or nil to sort by the elements.
	by          []byte
	gets        [][]byte
	storing     bool
	destination []byte
	// key is the memory for the keys that patterns lead to.
	key []byte
}

// sortItem is an element with what it is sorted by.
type sortItem struct {
	element, text string
	hasText       bool
	score         float64
	position      int
}

func sortKey(c *engine.Call) error {
	s, err := parseSorting(c)
	if err != nil {
		return err
	}
	source, err := keyspace.Get[value.Value](c.DB, c.Args[0])
	if err != nil {
		return err
	}
	elements, err := s.arrange(c, source)
	if err != nil {
		return err
	}
	if s.storing {
		s.store(c, elements)
		return nil
	}
	c.Reply.Array(len(elements) * len(s.gets))
	for _, element := range elements {
		if c.Reply.Overflowed() {
			break
		}
		for _, pattern := range s.gets {
			if text, found := s.lookUp(c.DB, pattern, element); found {
				c.Reply.Text(text)
			} else {
				c.Reply.Null()
			}
		}
	}
	return nil
}

func (s *sorting) store(c *engine.Call, elements []string) {
	list := value.NewList(c.Limits())
	for _, element := range elements {
		for _, pattern := range s.gets {
			text, _ := s.lookUp(c.DB, pattern, element)
			list.Push(value.Tail, packed.Bytes(text))
		}
	}
	c.DB.Put(s.destination, list, "sortstore")
	c.CountAs(max(list.Len(), 1))
	c.Reply.Count(list.Len())
}

func parseSorting(c *engine.Call) (s sorting, err error) {
	s.count = -1
	for options := engine.Options(c.Args[1:]); options.More() && err == nil; {
		switch {
		case options.Flag("ASC"):
			s.descending = false
		case options.Flag("DESC"):
			s.descending = true
		case options.Flag("ALPHA"):
			s.alphabetic = true
		case options.Valued("LIMIT", 2):
			s.offset, s.count, err = parseLimit(&options)
		case c.Command.Writes() && options.Valued("STORE", 1):
			s.storing, s.destination = true, options.Next()
		case options.Valued("BY", 1):
			if s.by = options.Next(); bytes.ContainsRune(s.by, '*') {
				err = checkPatternAccess(c, "BY", s.by)
			} else {
				s.unsorted = true
			}
		case options.Valued("GET", 1):
			pattern := options.Next()
			s.gets = append(s.gets, pattern)
			err = checkPatternAccess(c, "GET", pattern)
		default:
			err = engine.ErrSyntax
		}
	}
	if s.gets == nil {
		s.gets = [][]byte{[]byte("#")}
	}
	return s, err
}

// checkPatternAccess guards the keys that a pattern leads to, which the dispatcher cannot see.
func checkPatternAccess(c *engine.Call, option string, pattern []byte) error {
	if c.Server.Mode == engine.Cluster && string(pattern) != "#" && !staysInSlot(pattern, c.Args[0]) {
		return engine.Errorf("%s option of SORT denied in Cluster mode when keys formed by the pattern may be in different slots.", option)
	}
	if !c.Server.Users.ReadsAllKeys(c) {
		return engine.Errorf("%s option of SORT denied due to insufficient ACL permissions.", option)
	}
	return nil
}

// staysInSlot reports whether every key that a pattern leads to is in the slot of key.
// That takes a whole hash tag before the first wildcard, or no wildcard.
func staysInSlot(pattern, key []byte) bool {
	fixed := pattern
	if wildcard := bytes.IndexAny(pattern, `*?[\`); wildcard >= 0 {
		fixed = pattern[:wildcard]
		if _, tag, _ := bytes.Cut(fixed, []byte("{")); bytes.IndexByte(tag, '}') < 1 {
			return false
		}
	}
	return catalog.Slot(fixed) == catalog.Slot(key)
}

// arrange returns the elements that the LIMIT selects, in their final order.
func (s *sorting) arrange(c *engine.Call, source value.Value) ([]string, error) {
	switch source := source.(type) {
	case nil:
		return nil, nil
	case *value.List:
		return s.arrangeSequence(c.DB, source.Len(), func(first, end int) (elements []string) {
			elements = make([]string, 0, end-first)
			for index, element := range source.Walk(first, value.Tail) {
				if index == end {
					break
				}
				elements = append(elements, packed.View(element))
			}
			return elements
		})
	case *value.ZSet:
		if source.Encoding() == "listpack" {
			// Redis converts it for good, which OBJECT ENCODING and ZSCAN show.
			source, _ = keyspace.Edit[*value.ZSet](c.DB, c.Args[0])
			source.Expect(math.MaxInt)
		}
		return s.arrangeSequence(c.DB, source.Len(), func(first, end int) (elements []string) {
			for member := range source.Range(first, end, false) {
				elements = append(elements, member.Member)
			}
			return elements
		})
	case *value.Set:
		return s.arrangeSet(c, source)
	}
	return nil, engine.ErrWrongType
}

// arrangeSequence is for a value with an order of its own, of which slice returns a part.
func (s *sorting) arrangeSequence(db *keyspace.DB, length int, slice func(first, end int) []string) ([]string, error) {
	if !s.unsorted {
		return s.sort(db, slice(0, length))
	}
	first, end := s.limit(length)
	if !s.descending {
		return slice(first, end), nil
	}
	elements := slice(length-end, length-first)
	slices.Reverse(elements)
	return elements, nil
}

// arrangeSet keeps the order of a hash table, which differs from server to
// server, out of what is stored and what a script sees.
func (s *sorting) arrangeSet(c *engine.Call, set *value.Set) ([]string, error) {
	members := set.Members()
	switch repeatable := s.storing || c.Client.Is(engine.Script); {
	case s.unsorted && !repeatable:
		first, end := s.limit(len(members))
		return members[first:end], nil
	case s.unsorted:
		s.alphabetic, s.by = true, nil
	case repeatable && s.alphabetic && s.by != nil && set.Encoding() == "hashtable":
		slices.Sort(members) // Ties keep this order.
	}
	return s.sort(c.DB, members)
}

func (s *sorting) limit(length int) (first, end int) {
	first = atMost(max(s.offset, 0), length)
	if s.count < 0 {
		return first, length
	}
	return first, first + atMost(s.count, length-first)
}

func (s *sorting) sort(db *keyspace.DB, elements []string) ([]string, error) {
	// With a LIMIT, the items that have lost make room for the next batch.
	const batch = 256
	first, end := s.limit(len(elements))
	items := make([]sortItem, min(len(elements), 4*end+batch))
	order, held := make([]*sortItem, len(items)), 0
	for i := range items {
		order[i] = &items[i]
	}
	for i, element := range elements {
		if held == len(order) {
			held = len(firstInOrder(order, end, s.compare))
		}
		item := order[held]
		held++
		*item = sortItem{element: element, text: element, hasText: true, position: i}
		if s.by != nil {
			item.text, item.hasText = s.lookUp(db, s.by, element)
		}
		if !s.alphabetic && item.hasText {
			var valid bool
			if item.score, valid = number.ParseFloat(packed.Bytes(item.text)); !valid {
				return nil, engine.DataError("ERR One or more scores can't be converted into double")
			}
		}
	}
	for i, item := range firstInOrder(order[:held], end, s.compare)[first:] {
		elements[i] = item.element
	}
	return elements[:end-first], nil
}

func (s *sorting) compare(a, b *sortItem) (order int) {
	switch {
	case !s.alphabetic && a.score != b.score:
		order = cmp.Compare(a.score, b.score)
	case !s.alphabetic:
		order = strings.Compare(a.element, b.element)
	case a.hasText == b.hasText:
		order = strings.Compare(a.text, b.text)
	case a.hasText:
		order = 1
	default:
		order = -1
	}
	if s.descending {
		order = -order
	}
	return cmp.Or(order, a.position-b.position)
}

// lookUp returns what a pattern gives for an element: the element itself
// for "#", the string at "prefix*suffix", or the hash field at "prefix*suffix->field".
func (s *sorting) lookUp(db *keyspace.DB, pattern []byte, element string) (text string, found bool) {
	if string(pattern) == "#" {
		return element, true
	}
	prefix, suffix, hasStar := bytes.Cut(pattern, []byte("*"))
	if !hasStar {
		return "", false
	}
	if keySuffix, field, _ := bytes.Cut(suffix, []byte("->")); len(field) > 0 {
		return lookUpField(db, s.keyOf(prefix, element, keySuffix), field)
	}
	stored, found, _ := db.String(s.keyOf(prefix, element, suffix))
	return packed.View(stored), found
}

func lookUpField(db *keyspace.DB, key, field []byte) (text string, found bool) {
	hash, _ := keyspace.Get[*value.Hash](db, key)
	if !hash.MayHaveExpired(db.FieldClock()) {
		return hash.Get(field)
	}
	text, found = db.ExpireOnLookup(key, hash, [][]byte{field}).GetLive(field, db.FieldClock())
	// A later lookup may remove another field, which moves this one's text.
	return strings.Clone(text), found
}

func (s *sorting) keyOf(prefix []byte, element string, suffix []byte) []byte {
	s.key = append(append(append(s.key[:0], prefix...), element...), suffix...)
	return s.key
}
