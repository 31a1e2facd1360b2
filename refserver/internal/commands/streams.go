package commands

import (
	"cmp"
	"math"
	"slices"

	"github.com/respgauge/respgauge/refserver/internal/engine"
	"github.com/respgauge/respgauge/refserver/internal/keyspace"
	"github.com/respgauge/respgauge/refserver/internal/value"
)

var streamCommands = engine.Handlers{
	"xadd":      xadd,
	"xtrim":     xtrim,
	"xdel":      editing(xdel),
	"xsetid":    xsetid,
	"xlen":      reading(cardinality[*value.Stream]),
	"xrange":    streamRange(false),
	"xrevrange": streamRange(true),
}

// streamWrite is the request of XADD or XTRIM, but for its key.
type streamWrite struct {
	trim           value.Trim
	trims, limited bool
	onlyExisting   bool
	// entry is XADD's ID, with its fields and values.
	entry [][]byte
	id    newID
}

func parseStreamWrite(c *engine.Call, adding bool) (w streamWrite, err error) {
	for options := engine.Options(c.Args[1:]); options.More() && w.entry == nil && err == nil; {
		switch {
		case options.Valued("MAXLEN", 1):
			err = w.takeThreshold(&options, false)
		case options.Valued("MINID", 1):
			err = w.takeThreshold(&options, true)
		case options.Valued("LIMIT", 1):
			w.limited = true
			w.trim.Limit, err = parseTrimCount(options.Next(), "LIMIT")
		case !adding:
			err = engine.ErrSyntax
		case options.Flag("NOMKSTREAM"):
			w.onlyExisting = true
		default:
			w.entry = options
			w.id, err = parseNewID(options[0])
		}
	}
	switch {
	case err != nil:
		return w, err
	case w.trim.Limit != 0 && !w.trims:
		return w, engine.Errorf("syntax error, LIMIT cannot be used without specifying a trimming strategy")
	case !adding && !w.trims:
		return w, engine.Errorf("syntax error, XTRIM must be called with a trimming strategy")
	case c.Replayed():
		w.trim.Limit = 0 // Redis logs the exact outcome, but leaves the LIMIT standing.
	case w.limited && !w.trim.Approximate:
		return w, engine.Errorf("syntax error, LIMIT cannot be used without the special ~ option")
	case !w.limited && w.trim.Approximate:
		w.trim.Limit = defaultTrimLimit(c.Limits())
	}
	return w, nil
}

// defaultTrimLimit is a hundred blocks.
func defaultTrimLimit(limits *value.Limits) int64 {
	return 100 * min(cmp.Or(limits.StreamNodeMaxEntries, 100), 10_000)
}

func (w *streamWrite) takeThreshold(options *engine.Options, byID bool) (err error) {
	if w.trims {
		return engine.Errorf("syntax error, MAXLEN and MINID options at the same time are not compatible")
	}
	w.trims, w.trim.ByID = true, byID
	if !options.Valued("=", 1) {
		w.trim.Approximate = options.Valued("~", 1)
	}
	if byID {
		w.trim.MinID, err = parseID(options.Next())
	} else {
		w.trim.MaxLen, err = parseTrimCount(options.Next(), "MAXLEN")
	}
	return err
}

func parseTrimCount(arg []byte, option string) (int64, error) {
	n, err := engine.Int(arg)
	if n < 0 {
		err = engine.Errorf("The %s argument must be >= 0.", option)
	}
	return n, err
}

// applyTrim removes what the request asks for, and returns how many entries that was.
func (w *streamWrite) applyTrim(c *engine.Call, stream *value.Stream) (removed int) {
	if w.trims && stream != nil {
		removed = stream.Trim(w.trim)
	}
	if removed > 0 {
		c.DB.Changed(c.Args[0], "xtrim")
	}
	return removed
}

// exactly spells the key, and the trimming that leaves what the stream now
// holds however its blocks are laid out.
func (w *streamWrite) exactly(key []byte, stream *value.Stream) [][]byte {
	switch {
	case !w.trims:
		return [][]byte{key}
	case w.trim.ByID && stream.Len() > 0:
		return [][]byte{key, []byte("MINID"), []byte("="), stream.FirstID().Append(nil)}
	}
	return [][]byte{key, []byte("MAXLEN"), []byte("="), engine.IntArg(int64(stream.Len()))}
}

func xadd(c *engine.Call) error {
	w, err := parseStreamWrite(c, true)
	if err != nil {
		return err
	}
	if len(w.entry) < 3 || len(w.entry)%2 == 0 {
		return c.ArityError()
	}
	if w.id == (newID{}) {
		return engine.Errorf("The ID specified in XADD must be greater than 0-0")
	}
	key, fields := c.Args[0], w.entry[1:]
	if w.onlyExisting && !c.DB.Use(key) {
		c.Reply.Null()
		return nil
	}
	stream, err := keyspace.EditOrCreate(c.DB, key, value.NewStream)
	if err != nil {
		return err
	}
	id, err := w.id.after(stream.LastID, c.Now())
	if err != nil {
		return err
	}
	stream.Add(id, fields)
	c.DB.Changed(key, "xadd")
	w.applyTrim(c, stream)
	if c.Propagating() {
		c.PropagateAs("XADD", slices.Concat(w.exactly(key, stream), [][]byte{id.Append(nil)}, fields)...)
	}
	replyID(c.Reply, id)
	return nil
}

func xtrim(c *engine.Call) error {
	w, err := parseStreamWrite(c, false)
	if err != nil {
		return err
	}
	stream, err := keyspace.Edit[*value.Stream](c.DB, c.Args[0])
	if err != nil {
		return err
	}
	removed := w.applyTrim(c, stream)
	if removed > 0 && w.trim.Approximate {
		c.PropagateAs("XTRIM", w.exactly(c.Args[0], stream)...)
	}
	c.Reply.Count(removed)
	return nil
}

func xdel(c *engine.Call, stream *value.Stream) error {
	if stream == nil {
		c.Reply.Int(0)
		return nil
	}
	deleted, err := countIDs(c.Args[1:], stream.Delete)
	if err != nil {
		return err
	}
	if deleted > 0 {
		c.DB.Changed(c.Args[0], "xdel")
	}
	c.Reply.Count(deleted)
	return nil
}

// streamCounters is the request of XSETID.
type streamCounters struct {
	lastID value.StreamID
	// maxDeletedID is zero and entriesAdded is Unknown to leave them as they are.
	maxDeletedID value.StreamID
	entriesAdded int64
}

func parseStreamCounters(options engine.Options) (set streamCounters, err error) {
	set.entriesAdded = value.Unknown
	set.lastID, err = parseID(options.Next())
	for options.More() && err == nil {
		switch {
		case options.Valued("ENTRIESADDED", 1):
			if set.entriesAdded, err = engine.Int(options.Next()); set.entriesAdded < 0 {
				err = engine.Errorf("entries_added must be positive")
			}
		case options.Valued("MAXDELETEDID", 1):
			if set.maxDeletedID, err = parseID(options.Next()); err == nil && set.lastID.Before(set.maxDeletedID) {
				err = engine.Errorf("The ID specified in XSETID is smaller than the provided max_deleted_entry_id")
			}
		default:
			err = engine.ErrSyntax
		}
	}
	return set, err
}

func xsetid(c *engine.Call) error {
	set, err := parseStreamCounters(c.Args[1:])
	if err != nil {
		return err
	}
	stream, err := keyspace.Edit[*value.Stream](c.DB, c.Args[0])
	switch {
	case err != nil:
		return err
	case stream == nil:
		return engine.ErrNoSuchKey
	case set.lastID.Before(stream.MaxDeletedID):
		return engine.DataError("ERR The ID specified in XSETID is smaller than current max_deleted_entry_id")
	case set.lastID.Before(stream.Last().ID):
		return engine.DataError("ERR The ID specified in XSETID is smaller than the target stream top item")
	case set.entriesAdded != value.Unknown && set.entriesAdded < int64(stream.Len()):
		return engine.DataError("ERR The entries_added specified in XSETID is smaller than the target stream length")
	}
	stream.LastID = set.lastID
	stream.MaxDeletedID = cmp.Or(set.maxDeletedID, stream.MaxDeletedID)
	if set.entriesAdded != value.Unknown {
		stream.EntriesAdded = set.entriesAdded
	}
	c.DB.Updated(c.Args[0], "xsetid")
	c.Reply.OK()
	return nil
}

func streamRange(reverse bool) engine.Handler {
	return func(c *engine.Call) error {
		low, high := c.Args[1], c.Args[2]
		if reverse {
			low, high = high, low
		}
		first, last, err := parseIDRange(low, high)
		count := int64(math.MaxInt64)
		for options := engine.Options(c.Args[3:]); options.More() && err == nil; {
			if !options.Valued("COUNT", 1) {
				return engine.ErrSyntax
			}
			count, err = engine.Int(options.Next())
		}
		if err != nil {
			return err
		}
		stream, err := keyspace.Get[*value.Stream](c.DB, c.Args[0])
		if err != nil {
			return err
		}
		if stream != nil && count <= 0 {
			c.Reply.NullArray()
		} else {
			replyEach(c.Reply, upTo(count, stream.Range(first, last, reverse)), replyEntry)
		}
		return nil
	}
}

// replyEntry writes an ID and its fields. An entry that was deleted has none.
func replyEntry(r *engine.Reply, entry value.Entry) {
	r.Array(2)
	replyID(r, entry.ID)
	if entry.Fields == nil {
		r.NullArray()
	} else {
		r.Texts(entry.Fields...)
	}
}
