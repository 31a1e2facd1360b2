package durability

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/respgauge/respgauge/internal/resp"
)

var powerCuts = flag.Int("power-cuts", 50, "the number of simulated power cuts for each appendfsync")

const writerCount = 3

// tally is a number of transactions for each writer.
type tally [writerCount]int64

// powerCut is a disk as a cut left it, with what had been acknowledged by then.
type powerCut struct {
	disk         *Simulated
	acknowledged tally
	before       string
}

// grid cuts the power of copies of one disk, before random operations.
type grid struct {
	acknowledged [writerCount]atomic.Int64

	mu     sync.Mutex
	chance *rand.Rand
	cuts   []powerCut
}

func (g *grid) watch(sim *Simulated) {
	sim.Before = func(op Operation, path string) error {
		runtime.Gosched() // A real disk gives others time to run.
		g.mu.Lock()
		defer g.mu.Unlock()
		// Changes of names are few, and each is a chance to lose everything.
		if isRare := op == Link || op == SyncDir; g.chance.IntN(24) > 0 && (!isRare || g.chance.IntN(4) > 0) {
			return nil
		}
		cut := powerCut{before: fmt.Sprint(op, " of ", path)}
		for i := range cut.acknowledged {
			cut.acknowledged[i] = g.acknowledged[i].Load()
		}
		cut.disk = sim.AfterPowerCut(g.chance)
		g.cuts = append(g.cuts, cut)
		return nil
	}
}

// transact writes to two databases, and stores what looks like a command.
func transact(c client, writer int) error {
	key := "writer:" + strconv.Itoa(writer)
	wire := spellCommands("MULTI", "SELECT 0", "INCR "+key, "SELECT 1", "INCR "+key)
	wire += string(resp.AppendCommand(nil, "SET", "decoy", spellCommands("FLUSHALL"))) + spellCommands("EXEC")
	_, err := c.Write([]byte(wire))
	for i := 0; i < 7 && err == nil; i++ {
		var reply resp.Value
		if reply, err = c.Receive(); err == nil {
			err = reply.Err()
		}
	}
	return err
}

// live runs a server through writes and rewrites, from what a disk holds.
func (g *grid) live(t *testing.T, sim *Simulated, dir string, args ...string) {
	g.watch(sim)
	s := start(t, sim, dir, args...)
	defer s.Kill()
	var load sync.WaitGroup
	for writer := range writerCount {
		c := dial(t, s.addr)
		load.Go(func() {
			for n := range 20 {
				if err := transact(c, writer); err != nil {
					t.Error(err)
					return
				}
				g.acknowledged[writer].Add(1)
				if n == 5+5*writer {
					_, _ = c.Do("BGREWRITEAOF") // One may be running.
				}
			}
		})
	}
	load.Wait()
}

// recovered starts a server on a copy of a cut's disk, and returns the transactions that it holds.
func (cut powerCut) recovered(t *testing.T, dir string, chance *rand.Rand) (held tally) {
	s, err := tryStart(t, cut.disk.AfterPowerCut(chance), dir)
	if err != nil {
		t.Fatalf("after a cut before the %s: %v", cut.before, err)
	}
	defer s.Kill()
	c := dial(t, s.addr)
	defer c.Close()
	for writer := range held {
		get := "GET writer:" + strconv.Itoa(writer)
		first, last := c.must("SELECT 0", get).Text, c.must("SELECT 1", get).Text
		if first != last {
			t.Fatalf("a cut before the %s tore a transaction: %q and %q", cut.before, first, last)
		}
		held[writer], _ = resp.ParseInt(first)
	}
	return held
}

// sufferPowerCuts returns the acknowledged transactions that a number of cuts lose. Each life of
// the server begins on what a cut left, so that cuts also fall into recovery.
func sufferPowerCuts(t *testing.T, fsync string, cuts int, seed uint64) (lost int64) {
	dir := t.TempDir()
	g := &grid{chance: rand.New(rand.NewPCG(seed, 2))}
	next := NewSimulated(dir)
	for life := 0; cuts > 0; life++ {
		g.cuts = nil
		g.live(t, next, dir, "--appendfsync", fsync, "--aof-use-rdb-preamble", []string{"yes", "no"}[life%2], "--aof-timestamp-enabled", "yes")
		next.Before = nil
		g.chance.Shuffle(len(g.cuts), func(i, j int) { g.cuts[i], g.cuts[j] = g.cuts[j], g.cuts[i] })
		var held tally
		for _, cut := range g.cuts[:min(cuts, len(g.cuts))] {
			held = cut.recovered(t, dir, g.chance)
			for writer, acknowledged := range cut.acknowledged {
				lost += max(0, acknowledged-held[writer])
				if held[writer] > g.acknowledged[writer].Load() {
					t.Fatalf("a cut before the %s repeats transactions", cut.before)
				}
			}
			next = cut.disk
			cuts--
		}
		for writer := range held {
			if len(g.cuts) > 0 {
				g.acknowledged[writer].Store(held[writer])
			}
		}
	}
	return lost
}

func TestPowerCuts(t *testing.T) {
	for _, fsync := range []string{"always", "everysec", "no"} {
		lost := sufferPowerCuts(t, fsync, *powerCuts, 1)
		t.Logf("appendfsync %s: %d power cuts lose %d acknowledged transactions and tear none", fsync, *powerCuts, lost)
		// The other modes show that the simulation does drop what was not synced. Goroutines
		// decide where the cuts fall, and a short series may meet only what a rewrite has synced.
		for seed := uint64(2); fsync != "always" && lost == 0 && seed < 10; seed++ {
			lost = sufferPowerCuts(t, fsync, *powerCuts, seed)
		}
		if (lost == 0) != (fsync == "always") {
			t.Errorf("appendfsync %s loses %d acknowledged transactions", fsync, lost)
		}
	}
}

func TestEveryPowerCutOfAStartKeepsTheData(t *testing.T) {
	for name, files := range map[string]map[string]string{
		"the upgrade of a torn single file": {"appendonly.aof": spellCommands("SET key kept") + "*3\r\n$3\r\nSE"},
		"a base without an increment":       {manifestPath: "file base seq 1 type b\n", "appendonlydir/base": spellCommands("SET key kept")},
	} {
		dir := t.TempDir()
		sim := NewSimulated(dir)
		writeFiles(t, sim, dir, files)
		chance := rand.New(rand.NewPCG(3, 4))
		var cuts []*Simulated
		sim.Before = func(Operation, string) error {
			cuts = append(cuts, sim.AfterPowerCut(chance), sim.AfterPowerCut(chance), sim.AfterPowerCut(chance))
			return nil
		}
		start(t, sim, dir).Kill()
		for i, cut := range cuts {
			s, err := tryStart(t, cut, dir)
			if err != nil || !strings.Contains(dial(t, s.addr).do("GET key").Text, "kept") {
				t.Fatalf("%s, cut %d of %d: the key is lost: %v", name, i, len(cuts), err)
			}
			s.Kill()
		}
	}
}
