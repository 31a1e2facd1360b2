package replication

import (
	"strconv"
	"strings"

	"github.com/respgauge/respgauge/internal/resp"
	"github.com/respgauge/respgauge/refserver/internal/engine"
	"github.com/respgauge/respgauge/refserver/internal/snapshot"
)

// history is the stream that made the data.
type history struct {
	id string
	// offset counts the stream's bytes. PSYNC names the byte after them, from one.
	offset int64
	// formerID named the same stream before the byte at forkedAt.
	formerID string
	forkedAt int64
	// backlog is nil while nobody could resume, and then writes are not counted.
	backlog *backlog
	// db is the database that a replica's stream has selected.
	db int

	// A primary spells its writes with these.
	stream        engine.Stream
	scratch       []byte
	stopRecording func()
	// marks are the offsets after each client's last write.
	marks map[*engine.Client]int64
}

var noID = strings.Repeat("0", engine.IDLength)

// Offset returns how many bytes of the stream the data reflects.
func (n *Node) Offset() int64 {
	return n.offset
}

// beginHistory forgets the past, and the replicas that share it.
func (n *Node) beginHistory(id string, offset int64) {
	n.dropReplicas()
	n.endRecording()
	n.history = history{id: id, offset: offset, formerID: noID, forkedAt: -1, marks: map[*engine.Client]int64{}}
	n.askedAt = -1
}

// fork goes on under a new ID. Replicas learn it when they come back.
func (n *Node) fork(id string) {
	n.formerID, n.forkedAt, n.id = n.id, n.offset+1, id
	n.dropReplicas()
}

func (n *Node) keepBacklog() {
	if n.backlog == nil {
		n.backlog = &backlog{}
		n.resizeBacklog()
	}
}

func (n *Node) resizeBacklog() {
	const least = 16 << 10
	if n.backlog != nil {
		n.backlog.resize(int(max(n.server.Config.ReplBacklogSize, least)))
	}
}

// record makes a primary's writes from now on its stream, starting with a SELECT.
func (n *Node) record() {
	n.server.Writes.Commit()
	n.keepBacklog()
	n.stream = engine.Stream{ForReplica: true}
	if n.stopRecording == nil {
		n.stopRecording = n.server.Writes.Follow(n.recordEffects)
		n.aloneSince, n.pingedAt = n.server.Time.Network(), n.server.Time.Network()
	}
}

func (n *Node) endRecording() {
	if n.stopRecording != nil {
		n.stopRecording()
		n.stopRecording, n.db = nil, n.stream.DB()
	}
}

func (n *Node) recordEffects(effects *engine.Effects) {
	const keptBytes = 1 << 20
	n.scratch = n.stream.Append(n.scratch[:0], effects)
	n.feed(n.scratch)
	if author := effects.Author; author != nil && !author.Local() {
		n.marks[author] = n.offset
	}
	if cap(n.scratch) > keptBytes {
		n.scratch = nil
	}
}

// feed extends the stream.
func (n *Node) feed(data []byte) {
	n.offset += int64(len(data))
	n.backlog.add(data)
	for _, r := range n.replicas {
		n.stats.bytesOut += int64(len(data))
		r.send(data)
	}
}

// since returns the stream from a byte on, if this node has all of that.
func (n *Node) since(id string, next int64) (missed []byte, found bool) {
	shared := strings.EqualFold(id, n.id) || strings.EqualFold(id, n.formerID) && next <= n.forkedAt
	if !shared || n.backlog == nil || next < n.firstInBacklog() || next > n.offset+1 {
		return nil, false
	}
	return n.backlog.last(int(n.offset + 1 - next)), true
}

func (n *Node) firstInBacklog() int64 {
	if n.backlog == nil {
		return 0
	}
	return n.offset + 1 - int64(n.backlog.len())
}

// Position is for snapshots.
func (n *Node) Position() snapshot.Position {
	switch {
	case n.backlog == nil:
		return snapshot.Position{}
	case n.upstream == nil:
		return snapshot.Position{ID: n.id, Offset: n.offset, DB: n.stream.DB()}
	default:
		return snapshot.Position{ID: n.id, Offset: n.offset, DB: n.db}
	}
}

// Resume takes up the history of the snapshot that the server starts on.
func (n *Node) Resume(from snapshot.Position, expired []snapshot.Key) {
	n.beginHistory(from.ID, from.Offset)
	n.db = from.DB
	n.keepBacklog()
	if n.upstream != nil {
		return
	}
	// The stream may have gone on after the snapshot, with writes that are now lost.
	n.fork(n.server.NewID())
	n.record()
	for _, key := range expired {
		n.feed(resp.AppendCommand(resp.AppendCommand(nil, "SELECT", strconv.Itoa(key.DB)), "DEL", key.Name))
	}
}
