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
	"xsetid":    xsetid,
	"xlen":      reading(cardinality[*value.Stream]),
	"xrange":    streamRange(false),
	"xrevrange": streamRange(true),
}

// streamWrite is the request of XADD or XTRIM, but for its key.
type streamWrite struct {
	trim           value.Trim
	trims, limited bool
	policy         referencePolicy
	onlyExisting   bool
	message        message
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
		case w.policy.parse(&options):
		case !adding:
			err = engine.ErrSyntax
		case options.Flag("NOMKSTREAM"):
			w.onlyExisting = true
		case options.Valued("IDMPAUTO", 1):
			err = w.message.parse(&options, "IDMPAUTO")
		case options.Valued("IDMP", 2):
			err = w.message.parse(&options, "IDMP")
		default:
			w.entry = options
			w.id, err = parseNewID(options[0])
		}
	}
	switch {
	case err != nil:
		return w, err
	case w.message.producer != nil && w.entry != nil && !w.id.autoTime && !c.Replayed():
		return w, engine.Errorf("syntax error, IDMP/IDMPAUTO can be used only with auto-generated IDs")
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
// It logs that as an XTRIM if it is told to.
func (w *streamWrite) applyTrim(c *engine.Call, stream *value.Stream, logs bool) (removed int) {
	var last value.StreamID
	switch {
	case !w.trims || stream == nil:
	case w.policy.heedsGroups():
		removed = stream.TrimIf(w.trim, func(id value.StreamID) bool {
			allowed := w.policy.clear(c, stream, id)
			if allowed {
				last = id
			}
			return allowed
		})
	default:
		removed = stream.Trim(w.trim)
	}
	if removed == 0 {
		return 0
	}
	c.DB.Changed(c.Args[0], "xtrim")
	if logs && c.Propagating() {
		w.logTrim(c, stream, last)
	}
	return removed
}

// logTrim needs ACKED only if an entry was spared before the last that was removed. XDEL would
// not do, as it raises the greatest deleted ID.
func (w *streamWrite) logTrim(c *engine.Call, stream *value.Stream, last value.StreamID) {
	key, acked := c.Args[0], []byte(onlyAcknowledged)
	next, hasNext := last.Next()
	switch {
	case stream.Len() == 0 || last.Before(stream.FirstID()):
		c.PropagateAs("XTRIM", w.exactly(key, stream)...)
	case hasNext:
		c.PropagateAs("XTRIM", key, []byte("MINID"), []byte("="), next.Append(nil), acked)
	default:
		c.PropagateAs("XTRIM", key, []byte("MAXLEN"), []byte("="), []byte("0"), acked)
	}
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
	if w.message.producer != nil && w.message.identifier == nil {
		w.message.identifier = identifierOf(fields)
	}
	if w.message.refuseDuplicate(c, stream, w.id) {
		return nil
	}
	id, err := w.id.after(stream.LastID, c.Now())
	if err != nil {
		return err
	}
	w.add(c, stream, id)
	c.CountAs(1)
	replyID(c.Reply, id)
	return nil
}

// add logs a single XADD, unless a producer or a policy takes commands of its own.
func (w *streamWrite) add(c *engine.Call, stream *value.Stream, id value.StreamID) {
	key, fields := c.Args[0], w.entry[1:]
	log := func(before [][]byte) {
		c.PropagateAs("XADD", slices.Concat(before, [][]byte{id.Append(nil)}, fields)...)
	}
	inSteps := w.message.producer != nil || w.policy.heedsGroups()
	stream.Add(id, fields)
	if inSteps && c.Propagating() {
		log(c.Args[:1])
	}
	stream.Idempotence.Sweep(c.Now())
	if w.message.producer != nil {
		w.message.record(c, stream, id)
	}
	c.DB.Changed(key, "xadd")
	w.applyTrim(c, stream, inSteps)
	if !inSteps && c.Propagating() {
		log(w.exactly(key, stream))
	}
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
	removed := w.applyTrim(c, stream, true)
	c.CountAs(removed)
	c.Reply.Count(removed)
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

// requireStream returns the stream at the first argument for writing, and needs it to exist.
func requireStream(c *engine.Call) (*value.Stream, error) {
	stream, err := keyspace.Edit[*value.Stream](c.DB, c.Args[0])
	if err == nil && stream == nil {
		err = engine.ErrNoSuchKey
	}
	return stream, err
}

func xsetid(c *engine.Call) error {
	set, err := parseStreamCounters(c.Args[1:])
	if err != nil {
		return err
	}
	stream, err := requireStream(c)
	switch {
	case err != nil:
		return err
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
