package refserver

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/respgauge/respgauge/internal/catalog"
	"github.com/respgauge/respgauge/internal/glob"
	"github.com/respgauge/respgauge/internal/resp"
	"github.com/respgauge/respgauge/refserver/internal/engine"
)

// Fault is something that goes wrong with the commands that clients send. It spares
// Do, the commands that scripts call, and the link of a replica.
type Fault struct {
	// Command is a name such as "GET", "CONFIG" or "CONFIG SET". Empty means every command.
	Command string
	// Key, unless it is empty, is a pattern as for KEYS that one of the command's keys must match.
	Key string
	// Times is how many commands it befalls. Zero means all, until it is removed.
	Times int

	// Delay holds back the command, and those behind it on its connection, for so much real
	// time. It comes before any other effect. If the client hangs up meanwhile, nothing runs.
	Delay time.Duration
	// Error is the reply in place of running the command, such as "LOADING try again later".
	Error string
	// Drop closes the connection in place of running the command.
	Drop bool
	// DropReply runs the command, and closes the connection in place of the reply.
	DropReply bool
}

func (f Fault) check() error {
	outcomes := 0
	for _, isSet := range []bool{f.Error != "", f.Drop, f.DropReply} {
		if isSet {
			outcomes++
		}
	}
	switch {
	case f.Times < 0 || f.Delay < 0:
		return errors.New("refserver: a fault's Times and Delay cannot be negative")
	case outcomes > 1:
		return errors.New("refserver: a fault can have only one of Error, Drop and DropReply")
	case outcomes == 0 && f.Delay == 0:
		return errors.New("refserver: a fault needs a Delay, an Error, Drop or DropReply")
	}
	return nil
}

// Inject adds a fault. A command meets only the earliest that matches it. Calling remove
// takes the fault away, and lets the commands that it is delaying go on.
func (s *Server) Inject(fault Fault) (remove func()) {
	s.owner().Helper()
	var commands []string
	if fault.Command != "" {
		commands = []string{fault.Command}
	}
	names, err := s.catalogNames(commands)
	if err = errors.Join(err, fault.check()); err != nil {
		s.owner().Fatal(err)
	}
	added := &injected{Fault: fault, names: names, lifted: make(chan struct{})}
	s.intercept(func(t *traffic) { t.faults = append(t.faults, added) })
	return sync.OnceFunc(func() {
		s.intercept(func(t *traffic) { t.remove(added) })
		close(added.lifted)
	})
}

// Request is a command that a client sent.
type Request struct {
	// Client is the CLIENT ID of its connection, and DB the database that it had selected.
	Client int64
	DB     int
	// Args are its words as they were sent, but with the first in upper case.
	Args []string

	name string // in the catalog, or empty if the server does not know it
}

// String spells the request as redis-cli would read it.
func (r Request) String() string {
	return resp.Join(r.Args...)
}

// Record begins a new record of the commands that clients send. Until then none is kept.
func (s *Server) Record() {
	s.intercept(func(t *traffic) { t.isRecording, t.record = true, nil })
}

// Received returns the requests since Record, oldest first, those that failed too.
// Given commands, named as in a Fault, it returns only theirs.
func (s *Server) Received(commands ...string) []Request {
	s.owner().Helper()
	names, err := s.catalogNames(commands)
	s.traffic.mu.Lock()
	record, isRecording := slices.Clone(s.traffic.record), s.traffic.isRecording
	s.traffic.mu.Unlock()
	if !isRecording {
		err = errors.New("refserver: call Record before Received")
	}
	if err != nil {
		s.owner().Fatal(err)
	}
	return slices.DeleteFunc(record, func(r Request) bool { return !names.cover(r.name) })
}

// commandNames are names in the catalog, such as "get" and "config|set". None means all.
type commandNames []string

func (names commandNames) cover(name string) bool {
	parent, _, _ := strings.Cut(name, "|")
	return len(names) == 0 || slices.Contains(names, name) || slices.Contains(names, parent)
}

// catalogNames refuses a command that the server lacks, since a typing error would otherwise match nothing.
func (s *Server) catalogNames(commands []string) (names commandNames, err error) {
	core := s.engine()
	core.Interject(func() {
		for _, spelling := range commands {
			command := core.Commands.Find(strings.Join(strings.Fields(spelling), "|"))
			if command == nil {
				err = fmt.Errorf("refserver: the server has no command %q", catalog.Spell(spelling))
				return
			}
			names = append(names, command.Name)
		}
	})
	return names, err
}

// traffic is a server's faults and its record. Its mutex is taken after the engine's lock.
type traffic struct {
	mu          sync.Mutex
	faults      []*injected
	isRecording bool
	record      []Request
	// isUsed spares the commands of any other server the cost.
	isUsed bool
}

type injected struct {
	Fault
	names  commandNames
	lifted chan struct{}
}

// intercept changes the traffic, and has the engine ask it from now on.
func (s *Server) intercept(change func(*traffic)) {
	s.traffic.mu.Lock()
	s.traffic.isUsed = true
	change(&s.traffic)
	s.traffic.mu.Unlock()
	s.traffic.attach(s.engine())
}

func (t *traffic) attach(core *engine.Server) {
	t.mu.Lock()
	isUsed := t.isUsed
	t.mu.Unlock()
	if !isUsed {
		return
	}
	core.Interject(func() {
		core.Intercept = func(client *engine.Client, request [][]byte) *engine.Fault {
			return t.meet(&core.Commands, client, request)
		}
	})
}

// meet records a request, and returns what is to befall it.
func (t *traffic) meet(commands *engine.CommandTable, client *engine.Client, request [][]byte) *engine.Fault {
	if client.Is(engine.Replica) {
		return &engine.Fault{}
	}
	var name string
	var keys []catalog.Key
	if command, err := commands.Resolve(request); command != nil {
		if name = command.Name; err == nil {
			keys = command.Keys(request)
		}
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.isRecording {
		args := resp.Strings(request)
		args[0] = strings.ToUpper(args[0])
		t.record = append(t.record, Request{client.ID, client.DB.ID, args, name})
	}
	for _, f := range t.faults {
		matches := func(key catalog.Key) bool { return glob.Match(f.Key, request[key.Position]) }
		if f.names.cover(name) && (f.Key == "" || slices.ContainsFunc(keys, matches)) {
			return t.spend(f)
		}
	}
	return &engine.Fault{}
}

func (t *traffic) spend(f *injected) *engine.Fault {
	if f.Times == 1 {
		t.remove(f)
	}
	f.Times = max(f.Times-1, 0)
	fault := &engine.Fault{Delay: f.Delay, Lifted: f.lifted, Drop: f.Drop, DropReply: f.DropReply}
	if f.Error != "" {
		fault.Err = engine.Error(f.Error)
	}
	return fault
}

func (t *traffic) remove(f *injected) {
	t.faults = slices.DeleteFunc(t.faults, func(other *injected) bool { return other == f })
}
