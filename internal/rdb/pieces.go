package rdb

import (
	"io"
	"slices"
	"strings"
)

const (
	// A piece ends after this many elements or bytes of text, and in a stream at the end of that node.
	pieceElements = 1024
	pieceBytes    = 1 << 20
	// textBlock is the size of one allocation for the strings of pieces.
	textBlock = 64 << 10
)

// InPieces makes d read a collection of any size in little memory. While Next reads a large one, it shows visit
// the key's record with one run of elements after another as its Value. The record that Next then returns has
// the last run and, for a stream or an array, all that is not an element. An error of visit is that of Next.
// Visit runs on another goroutine while the next piece is read. Its calls never overlap, and end before Next returns.
//
// Each Value is then valid only until the next, though the Go strings in it last. Members that occur twice are
// not looked for, because that takes memory for each.
func (d *Decoder) InPieces(visit func(*Record) error) {
	d.parser.pieces = &pieces{visit: visit, visited: make(chan error, 1)}
}

// Header returns the file's header.
func (d *Decoder) Header() Header {
	return d.parser.header
}

// pieces is the memory that one piece after another is built in.
type pieces struct {
	visit func(*Record) error
	// size counts the bytes of text in the piece.
	size int
	text strings.Builder

	members SortedSet
	fields  Hash

	// shown is the record that visit has while isShowing, and visited brings its answer.
	shown     Record
	isShowing bool
	visited   chan error
	// lent is the memory of the last piece shown. Its builder got that of the piece before in exchange.
	lent struct {
		collection collection
		members    SortedSet
		fields     Hash
		entries    []StreamEntry
		words      []string
		elements   []ArrayElement
	}
}

// exchange puts the memory of a piece that is being shown into lent, and returns what was there, emptied.
func exchange[S ~[]E, E any](lent *S, shown S) (free S) {
	free, *lent = (*lent)[:0], shown
	return free
}

// keep returns text as a string. Those of pieces share their allocations, which are most of the cost of reading.
func (p *parser) keep(text []byte) string {
	pieces := p.pieces
	if pieces == nil {
		return string(text)
	}
	pieces.size += len(text)
	if len(text) > pieces.text.Cap()-pieces.text.Len() {
		if len(text) > textBlock/4 {
			return string(text)
		}
		pieces.text.Reset()
		pieces.text.Grow(textBlock)
	}
	start := pieces.text.Len()
	pieces.text.Write(text)
	return pieces.text.String()[start:]
}

// isPieceFull reports whether the elements so far are to be shown before another is read.
func (p *parser) isPieceFull(elements int) bool {
	return p.pieces != nil && elements > 0 && (elements >= pieceElements || p.pieces.size >= pieceBytes)
}

// showPiece stops at a fault, since nothing of the value may then be trusted.
func (p *parser) showPiece(piece Value) {
	pieces := p.pieces
	pieces.size = 0
	if p.awaitPiece(); !p.ok() || p.fault != "" || p.cursor.fault != "" {
		return
	}
	pieces.shown, pieces.isShowing = p.record, true
	pieces.shown.Value, p.record.NodeSizes = piece, nil
	go func() { pieces.visited <- pieces.visit(&pieces.shown) }()
}

// awaitPiece waits until no piece is being shown.
func (p *parser) awaitPiece() {
	if p.pieces == nil || !p.pieces.isShowing {
		return
	}
	p.pieces.isShowing = false
	if err := <-p.pieces.visited; err != nil {
		p.stop(err)
	}
}

func (p *parser) noteNode(size int) {
	if p.pieces != nil {
		p.record.NodeSizes = append(p.record.NodeSizes, size)
	}
}

// addName starts the next item of the collection being built.
func (p *parser) addName(name []byte) {
	if c := &p.collection; p.isPieceFull(len(c.names)) {
		p.showPiece(p.takeCollection(c.shape(p.record.Type)))
		room, lent := p.pieces, &p.pieces.lent
		p.collection, lent.collection = lent.collection, p.collection
		room.members, room.fields = exchange(&lent.members, room.members), exchange(&lent.fields, room.fields)
	}
	p.collection.names = append(p.collection.names, p.keep(name))
}

func (c *collection) shape(t Type) shape {
	switch {
	case len(c.expiries) > 0:
		return expiringHashItem
	case len(c.values) > 0:
		return hashItem
	case len(c.scores) > 0:
		return scoredItem
	case t.Name() == "set":
		return setItem
	}
	return listItem
}

// takeCollection returns the items so far, or nil after a fault, and starts an empty collection.
func (p *parser) takeCollection(item shape) Value {
	c, room := p.collection, p.pieces
	if room == nil {
		p.collection, room = collection{}, &pieces{}
	} else {
		p.collection = collection{c.names[:0], c.values[:0], c.scores[:0], c.expiries[:0]}
	}
	if !p.ok() || p.fault != "" {
		return nil
	}
	switch item {
	case listItem:
		return List(c.names)
	case setItem:
		return Set(c.names)
	case scoredItem:
		room.members = slices.Grow(room.members[:0], len(c.names))
		for i, name := range c.names {
			room.members = append(room.members, Member{Name: name, Score: c.scores[i]})
		}
		return room.members
	}
	room.fields = slices.Grow(room.fields[:0], len(c.names))
	for i, name := range c.names {
		room.fields = append(room.fields, Field{Name: name, Value: c.values[i]})
		if item == expiringHashItem {
			room.fields[i].ExpireAt = c.expiries[i]
		}
	}
	return room.fields
}

// StreamTail returns the stream whose record starts at an offset of a valid file, without its entries.
// It passes over those quickly, for a reader of pieces that has to know the groups first.
func StreamTail(file io.ReaderAt, size int64, header Header, offset int64) (*Stream, error) {
	p := &parser{window: window{file: file, limit: size}, header: header, building: true}
	p.seek(offset)
	s := streamReader{parser: p, layout: Type(p.keyPrefix())}
	p.readKey()
	for n := 2 * p.count(); n > 0 && p.ok(); n-- {
		if first := p.peek(1); len(first) == 1 && first[0] == stringLZF {
			p.byte()
			p.compressed()
		} else {
			p.skipString()
		}
	}
	s.tail()
	if !p.ok() || p.fault != "" {
		return nil, p.failure()
	}
	return &s.built, nil
}

// HasCounters reports whether a stream of this type stores how many entries were added and the highest that was deleted.
func (t Type) HasCounters() bool {
	return t != typeStream
}
