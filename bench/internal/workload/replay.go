package workload

import (
	"errors"
	"fmt"
	"io"
	"math"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/respgauge/respgauge/bench/internal/engine"
	"github.com/respgauge/respgauge/internal/catalog"
	"github.com/respgauge/respgauge/internal/display"
	"github.com/respgauge/respgauge/internal/resp"
)

// longestLog bounds the requests of a MONITOR log, which are held in memory.
const longestLog = 2 << 30

// mostNames bounds the commands that are reported apart, since each takes a histogram on each thread.
const mostNames = 512

// monitorLine is the start of a line such as
//
//	1700000000.000001 [0 127.0.0.1:50000] "GET" "key"
var monitorLine = regexp.MustCompile(`^\+?(\d{1,10}\.\d+) \[(\d{1,9}) (.+?)\] "`)

// greetings open and close a connection, which the replay's own do for themselves.
var greetings = []string{"auth", "hello", "quit"}

// record is one command of a log, or one whole transaction.
type record struct {
	request []byte
	replies int32
	slot    int
	db      int
	client  int
	// at is its time since the log's first command, at the speed of the replay.
	at time.Duration
	// name is its place among the names of the commands.
	name uint16
}

// recording is a MONITOR log.
type recording struct {
	records []record
	names   []string
	// reads says for each name whether all of its commands only read.
	reads []bool
	// speed is 0 unless the timing is kept, and first is the time of the first command.
	speed   float64
	first   time.Duration
	clients map[string]int
	// open has the transaction that each client is in the middle of.
	open  map[int]record
	bytes int
	held  *inventory
	// leftOut counts the commands that would upset a connection.
	leftOut int
	// manyDBs says that the log moves between databases. If it does not, it is
	// played in the target's database.
	manyDBs bool
}

// ParseLog reads the output of MONITOR. Its errors name the line. A speed above 0
// keeps the log's timing, so many times as fast.
func ParseLog(path string, r io.Reader, speed float64) (Workload, error) {
	log := &recording{speed: speed, clients: map[string]int{}, open: map[int]record{}, held: newInventory()}
	if err := eachLine(path, r, log.line); err != nil {
		return Workload{}, err
	}
	if len(log.records) == 0 {
		return Workload{}, fmt.Errorf("%s: the log has no command to replay", path)
	}
	name := "replay " + filepath.Base(path)
	w := Workload{Name: name, Title: name, AsTyped: true, Content: log.held.content(), special: log.instance}
	w.Unguarded = "a log is sent as typed, and may touch any key"
	if speed > 0 {
		// MONITOR tells the time in microseconds.
		w.Rate = float64(len(log.records)) / max(log.records[len(log.records)-1].at, time.Microsecond).Seconds()
	}
	return w, nil
}

func (l *recording) line(line, _ string) error {
	if strings.TrimPrefix(line, "+") == "OK" {
		return nil
	}
	head := monitorLine.FindStringSubmatch(line)
	if head == nil {
		return errors.New(`not a line of MONITOR, such as 1700000000.000001 [0 127.0.0.1:50000] "GET" "key"`)
	}
	stamp, database, address := head[1], head[2], head[3]
	words, err := resp.Split(line[len(head[0])-1:])
	if err != nil {
		return err
	}
	// A script sends its own commands again, and each line tells its database.
	if address == "lua" || strings.EqualFold(words[0], "select") || slices.Contains(greetings, strings.ToLower(words[0])) {
		return nil
	}
	if checkRepeatable(words) != nil {
		l.leftOut++
		return nil
	}
	client, known := l.clients[address]
	if !known {
		client = len(l.clients)
		l.clients[strings.Clone(address)] = client
	}
	db, _ := strconv.Atoi(database)
	if l.bytes += len(line); l.bytes > longestLog {
		return fmt.Errorf("the log is longer than %s", display.Bytes(longestLog))
	}
	l.held.note(strconv.Itoa(client), database)
	l.held.command(words)
	begun := record{slot: -1, db: db, client: client}
	if l.speed > 0 {
		if begun.at, err = l.offset(stamp); err != nil {
			return err
		}
		l.held.note(begun.at.String())
	}
	l.add(begun, words)
	return nil
}

// offset returns how far into the replay a timestamp lies.
func (l *recording) offset(stamp string) (time.Duration, error) {
	const longestReplay = 7 * 24 * time.Hour
	at, err := time.ParseDuration(stamp + "s")
	if len(l.records)+len(l.open) == 0 {
		l.first = at
	}
	offset := float64(at-l.first) / l.speed
	switch {
	case err != nil || offset > float64(longestReplay):
		return 0, errors.New("at this speed the command is over a week into the replay")
	case len(l.records) > 0:
		// The server's clock may have been set back.
		return max(time.Duration(offset), l.records[len(l.records)-1].at), nil
	}
	return max(time.Duration(offset), 0), nil
}

// enrol notes a command under its name, and returns the place of that. A transaction goes by MULTI.
func (l *recording) enrol(words []string, facts *catalog.Command) uint16 {
	name := strings.ToUpper(resp.Word(words[0]))
	if len(l.names) >= mostNames && !slices.Contains(l.names, name) {
		name = "others"
	}
	at := slices.Index(l.names, name)
	if at < 0 {
		at, l.names, l.reads = len(l.names), append(l.names, name), append(l.reads, true)
	}
	l.reads[at] = l.reads[at] && facts != nil && facts.Has("readonly")
	return uint16(at)
}

// add adds a command to its client's open transaction, or else to the record that it begins.
func (l *recording) add(begun record, words []string) {
	client, facts := begun.client, catalog.Find(catalog.Redis88, words)
	r, open := l.open[client]
	if !open {
		// The log may have begun in the middle of a transaction.
		if !inTransaction(true, words[0]) {
			return
		}
		r = begun
		r.name = l.enrol(words, facts)
	}
	r.at = begun.at
	r.request = resp.AppendCommand(r.request, words...)
	r.replies++
	if keys := keyPositions(facts, words); r.slot < 0 && len(keys) > 0 {
		r.slot = catalog.Slot(words[keys[0]])
	}
	if inTransaction(open, words[0]) {
		l.open[client] = r
		return
	}
	delete(l.open, client)
	l.records = append(l.records, r)
	l.manyDBs = l.manyDBs || r.db != l.records[0].db
}

// instance deals the log's clients to the shards and their connections, so that
// each client's commands keep their order.
func (l *recording) instance(p Params) (*Instance, error) {
	// A connection without a client of the log would have nothing to send.
	p.Clients = min(p.Clients, max(1, int(engine.Share(int64(len(l.clients)), p.Shard, p.Shards))))
	p.Threads = min(p.Threads, p.Clients)
	players := make([]*player, p.Threads)
	in := &Instance{Params: p, Operations: l.names, WhyMisses: func() string { return unknownData }, Caveats: []string{typedCaveat}}
	if p.ReadsReplicas {
		in.Reads = l.reads
	}
	leftOut := l.leftOut
	for _, unfinished := range l.open {
		leftOut += int(unfinished.replies)
	}
	if leftOut > 0 {
		in.Caveats = append(in.Caveats, display.Count(leftOut, "command")+" of the log cannot be replayed, such as subscriptions and cut transactions")
	}
	for thread := range players {
		clients := engine.Share(int64(p.Clients), thread, p.Threads)
		players[thread] = &player{recording: l, home: p.DB, once: p.Once, parts: make([][]uint32, clients), played: make([]int, clients)}
		in.Sources = append(in.Sources, players[thread])
	}
	for i, r := range l.records {
		if r.client%p.Shards == p.Shard {
			connection := r.client / p.Shards % p.Clients
			part := &players[connection%p.Threads].parts[connection/p.Threads]
			*part = append(*part, uint32(i))
		}
	}
	in.Bytes = l.bytesNeeded(p, players)
	return in, nil
}

// bytesNeeded plays each connection's part of the log on a model of the server.
func (l *recording) bytesNeeded(p Params, players []*player) int64 {
	f := newFootprint(p)
	var requests resp.Requests
	for _, player := range players {
		for _, part := range player.parts {
			sent := float64(p.Requests) / float64(p.Clients)
			if p.Once {
				sent = float64(len(part))
			}
			for i, at := range part[:int(min(math.Ceil(sent), float64(len(part))))] {
				b := batch{times: math.Ceil((sent - float64(i)) / float64(len(part))), share: 1}
				requests.Feed(l.records[at].request)
				for words, _ := requests.Next(); words != nil; words, _ = requests.Next() {
					b.calls = append(b.calls, literalCall(p.Profile, resp.Strings(words)))
				}
				f.send(b)
			}
		}
	}
	return f.bytes()
}

// player plays one thread's part of a log. A request's Key is its record.
type player struct {
	*recording
	home   int
	once   bool
	parts  [][]uint32 // by client
	played []int
}

func (p *player) Next(r *engine.Request) bool {
	part, played := p.parts[r.Client], &p.played[r.Client]
	if *played == len(part) {
		// The next run, or the next lap, begins at the top.
		if *played = 0; p.once || len(part) == 0 {
			return false
		}
	}
	r.Key = uint64(part[*played])
	r.Salt = scramble(r.Key)
	r.Operation = p.records[r.Key].name
	if p.speed > 0 {
		// A nanosecond for each earlier record keeps those of the same time in order.
		due := int64(p.records[r.Key].at) + int64(*played)
		r.Due, r.Wait = due, time.Duration(max(0, due-r.Due))
	}
	*played++
	r.Extra = p.records[r.Key].replies - 1
	if p.away(r) {
		r.Extra += 2
	}
	return true
}

func (p *player) away(r *engine.Request) bool {
	return p.manyDBs && p.records[r.Key].db != p.home
}

// Append leaves the connection in its own database, as it is after a redial.
func (p *player) Append(dst []byte, r *engine.Request) []byte {
	record := &p.records[r.Key]
	if !p.away(r) {
		return append(dst, record.request...)
	}
	dst = resp.AppendCommand(dst, "SELECT", strconv.Itoa(record.db))
	dst = append(dst, record.request...)
	return resp.AppendCommand(dst, "SELECT", strconv.Itoa(p.home))
}

func (p *player) Slot(r *engine.Request) int {
	return p.records[r.Key].slot
}

func (p *player) Judge(r *engine.Request, replies []byte) engine.Verdict {
	if r.Extra == 0 {
		return anything(nil, r, replies)
	}
	worst := engine.Correct
	for len(replies) > 0 {
		size, _ := resp.Scan(replies)
		worst = max(worst, anything(nil, r, replies[:size]))
		replies = replies[size:]
	}
	return worst
}

func (*player) Abandon(*engine.Request) {}

func (*player) Missed(*engine.Request) engine.Verdict { return engine.Miss }
