package member

import (
	"bytes"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/respgauge/respgauge/internal/catalog"
	"github.com/respgauge/respgauge/refserver/internal/cluster/bus"
)

const timeout = time.Second

// world runs members on a simulated clock, network and disk. It fails the test
// if one acts on what it has not saved, votes twice, or shares a won epoch.
type world struct {
	t       *testing.T
	random  *rand.Rand
	now     time.Time
	servers []*server
	busy    []*pipe // the pipes with something on its way
	winners map[uint64]*server
}

// server is a member's Host. Its number is its port.
type server struct {
	*Member
	world    *world
	settings Settings
	pipes    []*pipe

	dead bool
	side int // of a partition

	disk      string // nodes.conf
	unwritten string // its next text, which a crash loses
	diskError error
	votedIn   uint64

	follows int // a port, or zero
	offset  int64
	inTouch time.Time
	held    bool
	dropped []int
}

// pipe is one end of a connection.
type pipe struct {
	owner  *server
	other  *pipe
	queue  [][]byte // nil is the end of the stream
	closed bool
}

// newWorld returns a settled cluster. The primaries come first, and replica i
// follows primary replicaOf[i].
func newWorld(t *testing.T, seed uint64, primaries int, replicaOf ...int) *world {
	w := &world{t: t, random: rand.New(rand.NewPCG(seed, 0)), now: time.Unix(1e9, 0), winners: map[uint64]*server{}}
	for i := range primaries + len(replicaOf) {
		s := w.addServer()
		var slots bus.SlotSet
		for slot := i * catalog.Slots / primaries; i < primaries && slot < (i+1)*catalog.Slots/primaries; slot++ {
			slots.Add(slot)
		}
		s.do(func() { s.Claim(&slots) })
	}
	w.settle()
	for i, primary := range replicaOf {
		s := w.servers[primaries+i]
		s.do(func() { s.Replicate(s.sees(w.servers[primary])) })
	}
	w.settle()
	return w
}

func (w *world) addServer() *server {
	port := len(w.servers) + 1
	s := &server{world: w, settings: Settings{
		Address: bus.Address{Port: port, BusPort: port}, NodeTimeout: timeout, MaxDataAge: 20 * timeout,
		FullCoverage: true, ReplicaMigration: true, MigrationBarrier: 1,
	}}
	w.servers = append(w.servers, s)
	s.start()
	s.do(func() { s.Meet(bus.Address{IP: "127.0.0.1", Port: 1, BusPort: 1}) })
	return s
}

func (s *server) start() {
	m, err := New(s.disk, s.settings, s, slog.New(slog.DiscardHandler), s.world.random)
	if err != nil {
		s.world.t.Fatalf("%v in:\n%s", err, s.disk)
	}
	s.Member, s.dead, s.follows, s.held = m, false, 0, false
	s.do(func() {})
}

func (s *server) kill() {
	s.dead, s.unwritten = true, ""
	for _, p := range s.pipes {
		p.Close()
	}
	s.pipes = nil
}

// do is an operator's command.
func (s *server) do(change func()) {
	change()
	if err := s.Commit(); err != nil {
		s.world.t.Fatal(err)
	}
}

func (s *server) sees(other *server) *Node { return s.Node(other.Me.ID) }

func (s *server) Now() time.Time               { return s.world.now }
func (s *server) Follow(primary bus.Address)   { s.follows = primary.Port }
func (s *server) Progress() (int64, time.Time) { return s.offset, s.inTouch }
func (s *server) HoldWrites(hold bool)         { s.held = hold }
func (s *server) DropKeys(slot int)            { s.dropped = append(s.dropped, slot) }
func (s *server) SaveSoon(text string)         { s.unwritten = text }
func (s *server) Rerouted()                    {}

func (s *server) Lead() {
	s.follows = 0
	if rival := s.world.winners[s.Me.Epoch]; rival != nil && rival != s || s.changed() {
		s.world.t.Errorf("node %d leads in epoch %d, which is unsaved or another's", s.settings.Port, s.Me.Epoch)
	}
	s.world.winners[s.Me.Epoch] = s
}

func (s *server) Save(text string) error {
	if s.diskError == nil {
		s.disk, s.unwritten = text, ""
	}
	return s.diskError
}

func (s *server) Dial(_ string, port int) Conn {
	target := s.world.servers[port-1]
	near, far := &pipe{owner: s}, &pipe{owner: target}
	near.other, far.other = far, near
	s.pipes = append(s.pipes, near)
	if target.dead {
		far.Close()
	} else {
		target.pipes = append(target.pipes, far)
		target.Accept(far)
	}
	return near
}

func (p *pipe) Backlog() int64              { return 0 }
func (p *pipe) IPs() (local, remote string) { return "127.0.0.1", "127.0.0.1" }

func (p *pipe) Send(wire []byte) {
	s, m := p.owner, decode(wire)
	saved := fmt.Sprintf("vars currentEpoch %d lastVoteEpoch ", m.CurrentEpoch)
	if m.Type == bus.Vote {
		saved += fmt.Sprintln(m.CurrentEpoch)
		if m.CurrentEpoch <= s.votedIn {
			s.world.t.Errorf("node %d votes in epoch %d after %d", s.settings.Port, m.CurrentEpoch, s.votedIn)
		}
		s.votedIn = m.CurrentEpoch
	}
	if !strings.Contains(s.disk, saved) {
		s.world.t.Errorf("node %d sends a %s before it has saved %q", s.settings.Port, m.Type, saved)
	}
	p.push(wire)
}

func (p *pipe) Close() {
	if !p.closed {
		p.closed = true
		p.push(nil)
	}
}

func (p *pipe) push(wire []byte) {
	if p.queue = append(p.queue, wire); len(p.queue) == 1 {
		p.owner.world.busy = append(p.owner.world.busy, p)
	}
}

func decode(wire []byte) *bus.Message {
	m, err := bus.Read(bytes.NewReader(wire))
	if err != nil {
		panic(err)
	}
	return m
}

// deliver empties the pipes in a random order. What would cross a partition is lost.
func (w *world) deliver() {
	for len(w.busy) > 0 {
		at := w.random.IntN(len(w.busy))
		p := w.busy[at]
		wire, to := p.queue[0], p.other
		if p.queue = p.queue[1:]; len(p.queue) == 0 {
			w.busy = slices.Delete(w.busy, at, at+1)
		}
		switch {
		case to.closed || to.owner.side != p.owner.side:
		case wire == nil:
			to.owner.Lose(to)
		default:
			to.owner.Receive(to, decode(wire))
		}
	}
}

func (w *world) run(d time.Duration) {
	for range d / TickInterval {
		w.now = w.now.Add(TickInterval)
		for _, s := range w.living() {
			if s.follows != 0 && !w.servers[s.follows-1].dead && w.servers[s.follows-1].side == s.side {
				s.inTouch = w.now
			}
			if s.unwritten != "" && s.Save(s.unwritten) != nil {
				s.Touch()
			}
			s.Tick()
		}
		w.deliver()
	}
}

func (w *world) living() []*server {
	return slices.DeleteFunc(slices.Clone(w.servers), func(s *server) bool { return s.dead })
}

func (w *world) await(what string, done func() bool) {
	w.t.Helper()
	for deadline := w.now.Add(time.Minute); !done(); w.run(TickInterval) {
		if w.now.After(deadline) {
			for _, s := range w.living() {
				w.t.Logf("node %d, up %v:\n%s", s.settings.Port, s.Up(), s.disk)
			}
			w.t.Fatalf("a minute passed without %s", what)
		}
	}
}

// settle waits until the living nodes are up, and each is to all others what it is to itself.
func (w *world) settle() {
	w.t.Helper()
	w.await("agreement", func() bool {
		for _, a := range w.living() {
			for _, b := range w.living() {
				n := a.sees(b)
				if !a.Up() || n == nil || n.Is(bus.Suspected|bus.Failed) || n.slots != b.Me.slots ||
					n.PrimaryID != b.Me.PrimaryID || n.Shard != b.Me.Shard ||
					n.Is(bus.Primary) && (n.Epoch != b.Me.Epoch || a != b && a.Me.Is(bus.Primary) && n.Epoch == a.Me.Epoch) {
					return false
				}
			}
		}
		return true
	})
}
