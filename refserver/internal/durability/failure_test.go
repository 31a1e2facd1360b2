package durability

import (
	"math/rand/v2"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/respgauge/respgauge/refserver/internal/engine"
)

// failing returns a disk on which one operation fails while the switch is on.
func failing(dir string, failed Operation, inPath string, cause error) (*Simulated, *atomic.Bool) {
	sim, isFailing := NewSimulated(dir), &atomic.Bool{}
	sim.Before = func(op Operation, path string) error {
		if op == failed && strings.Contains(strings.TrimPrefix(path, dir), inPath) && isFailing.Load() {
			return cause
		}
		return nil
	}
	return sim, isFailing
}

func afterPowerCut(t *testing.T, sim *Simulated, dir string) client {
	t.Helper()
	return dial(t, start(t, sim.AfterPowerCut(rand.New(rand.NewPCG(5, 6))), dir).addr)
}

func TestFullDiskRefusesWritesUntilThereIsRoom(t *testing.T) {
	for _, fsync := range []string{"always", "everysec", "no"} {
		dir := t.TempDir()
		sim, isFull := failing(dir, Write, "", syscall.ENOSPC)
		s := start(t, sim, dir, "--appendfsync", fsync)
		c := dial(t, s.addr)
		c.must("SET acknowledged 1")

		isFull.Store(true)
		const refusal = `error "MISCONF Errors writing to the AOF file: no space left on device`
		dial(t, s.addr).expect("SET doubtful "+strings.Repeat("x", 5000), refusal+"; this write is in memory")
		c.expect("SET refused 1", refusal+`"`)
		c.expect("PING", refusal)
		c.expect("GET acknowledged", `bulk "1"`)
		c.awaitInfo("aof_last_write_status:err")

		isFull.Store(false)
		c.awaitInfo("aof_last_write_status:ok")
		c.must("SET later 1")
		s.Kill()
		afterPowerCut(t, sim, dir).expect("MGET acknowledged refused later", `array [bulk "1", null bulk, bulk "1"]`)
	}
}

func TestFailedSyncIsMadeGoodByARewrite(t *testing.T) {
	dir := t.TempDir()
	sim, isBroken := failing(dir, Sync, "1.incr", syscall.EIO)
	s := start(t, sim, dir, "--appendfsync", "always")
	c := dial(t, s.addr)
	c.must("INCR counter")
	isBroken.Store(true)
	dial(t, s.addr).expect("SET doubtful 1", `error "MISCONF`)
	c.awaitInfo("aof_last_write_status:ok")
	c.must("INCR counter")
	afterPowerCut(t, sim, dir).expect("MGET counter doubtful", `array [bulk "2", bulk "1"]`)
}

func TestRewriteThatFailsAtAnyStepLosesNothing(t *testing.T) {
	for step := int64(1); ; step++ {
		dir := t.TempDir()
		sim := NewSimulated(dir)
		var left atomic.Int64
		sim.Before = func(Operation, string) error {
			if left.Add(-1) == 0 {
				return syscall.EIO
			}
			return nil
		}
		s := start(t, sim, dir, "--appendfsync", "always")
		c := dial(t, s.addr)
		c.must("INCR counter")
		left.Store(step)
		c.do("BGREWRITEAOF")
		c.awaitInfo("aof_rewrite_in_progress:0")
		if left.Swap(-1) > 0 {
			return
		}
		want := `bulk "2"`
		if c.do("INCR counter").IsError() {
			want = `bulk "1"`
		}
		afterPowerCut(t, sim, dir).expect("GET counter", want)
		c.must("BGREWRITEAOF")
		c.awaitInfo("aof_rewrite_in_progress:0")
		c.must("SET counter 7")
		afterPowerCut(t, sim, dir).expect("GET counter", `bulk "7"`)
	}
}

func TestShutdownWaitsForTheFirstBase(t *testing.T) {
	dir := t.TempDir()
	sim, isFull := failing(dir, Write, "base", syscall.ENOSPC)
	s := start(t, sim, dir, "--appendonly", "no")
	c := dial(t, s.addr)
	isFull.Store(true)
	c.must("INCR counter", "CONFIG SET appendonly yes", "INCR counter")
	if s.Stop(engine.Shutdown{}) == nil {
		t.Fatal("the server stopped with its data in no file")
	}
	isFull.Store(false)
	if err := s.Stop(engine.Shutdown{}); err != nil {
		t.Fatal(err)
	}
	s.Wait()
	afterPowerCut(t, sim, dir).expect("GET counter", `bulk "2"`)
}

func TestWritersShareASyncAndNobodySeesAWriteBeforeIt(t *testing.T) {
	dir := t.TempDir()
	sim := NewSimulated(dir)
	var isHeld atomic.Bool
	var syncs atomic.Int64
	entered, release := make(chan bool), make(chan bool)
	sim.Before = func(op Operation, _ string) error {
		if op == Sync && isHeld.Load() && syncs.Add(1) == 1 {
			entered <- true
			<-release
		}
		return nil
	}
	s := start(t, sim, dir, "--appendfsync", "always")
	clients := make([]client, 21)
	for i := range clients {
		clients[i] = dial(t, s.addr)
		clients[i].must("PING")
	}
	log := s.keeper.Log()
	isHeld.Store(true)
	_ = clients[0].Send("INCR", "counter")
	<-entered
	all := log.Appended() + int64(19*len(spellCommands("INCR counter")))
	for _, writer := range clients[1:20] {
		_ = writer.Send("INCR", "counter")
	}
	for log.Appended() < all {
		time.Sleep(time.Millisecond)
	}
	_ = clients[20].Send("GET", "counter")
	for _, c := range []client{clients[0], clients[1], clients[20]} {
		c.Timeout = 20 * time.Millisecond
		if reply, err := c.Receive(); err == nil {
			t.Errorf("%v came before the sync", reply)
		}
		c.Timeout = patience
	}
	close(release)
	for _, c := range clients {
		if _, err := c.Receive(); err != nil {
			t.Fatal(err)
		}
	}
	if syncs.Load() != 2 {
		t.Errorf("20 writes took %d syncs, want one for the first and one for the rest", syncs.Load())
	}
}
