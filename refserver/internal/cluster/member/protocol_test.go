package member

import (
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/respgauge/respgauge/refserver/internal/cluster/bus"
)

func (s *server) leads() bool { return s.follows == 0 && s.Me.votes() }

func TestTheReplicaWithMostDataReplacesADeadPrimary(t *testing.T) {
	w := newWorld(t, 1, 3, 0, 0)
	old, behind, ahead := w.servers[0], w.servers[3], w.servers[4]
	behind.offset, ahead.offset = 10, 11
	old.kill()
	w.await("a new primary", ahead.leads)
	old.start()
	for range 10 {
		if old.Up() && old.leads() {
			t.Fatal("the old primary takes writes after its restart")
		}
		w.run(TickInterval)
	}
	w.settle()
	if port := ahead.settings.Port; old.follows != port || behind.follows != port {
		t.Errorf("the others follow %d and %d, not %d", old.follows, behind.follows, port)
	}
}

func TestAnUnfitReplicaDoesNotStand(t *testing.T) {
	for name, spoil := range map[string]func(*server){
		"stale":      func(s *server) { s.inTouch = time.Time{} },
		"nofailover": func(s *server) { s.Member.settings.NoFailover = true },
	} {
		w := newWorld(t, 2, 3, 0)
		replica := w.servers[3]
		w.servers[0].kill()
		spoil(replica)
		if w.run(5 * timeout); replica.leads() || w.servers[1].Up() {
			t.Errorf("%s: the replica took over, or the cluster is up without it", name)
		}
		replica.do(replica.ForceFailover)
		w.await("a forced failover", replica.leads)
	}
}

func TestAMinorityStopsAndElectsNobody(t *testing.T) {
	w := newWorld(t, 3, 3, 1)
	cutOff, replica := w.servers[0], w.servers[3]
	cutOff.side, replica.side = 1, 1
	if w.run(2 * timeout); cutOff.Up() {
		t.Error("a primary in the minority is still up")
	}
	replica.do(replica.ForceFailover)
	if w.run(6 * timeout); replica.leads() {
		t.Error("a replica won with one vote of three")
	}
	cutOff.side, replica.side = 0, 0
	w.settle()
}

func TestAManualFailoverWaitsForTheLastWrite(t *testing.T) {
	w := newWorld(t, 4, 3, 0)
	primary, replica := w.servers[0], w.servers[3]
	primary.offset, replica.offset = 100, 99
	replica.do(replica.Failover)
	if w.run(timeout); !primary.held || replica.leads() {
		t.Fatalf("writes held: %v; the replica leads: %v", primary.held, replica.leads())
	}
	if w.run(handoverTimeout); primary.held {
		t.Fatal("writes are held after the timeout")
	}
	replica.offset = 100
	replica.do(replica.Failover)
	if w.run(TickInterval); !replica.leads() || primary.held || primary.follows != replica.settings.Port {
		t.Errorf("the replica leads: %v; the old primary follows %d", replica.leads(), primary.follows)
	}
}

func TestATakeOverNeedsNoMajority(t *testing.T) {
	w := newWorld(t, 5, 1, 0)
	w.servers[0].kill()
	replica := w.servers[1]
	if replica.do(replica.TakeOver); !replica.leads() || !replica.Up() {
		t.Error("the replica does not serve")
	}
}

func TestANodeThatCannotSaveCastsNoVote(t *testing.T) {
	w := newWorld(t, 6, 3, 0)
	voter, replica := w.servers[1], w.servers[3]
	w.servers[0].kill()
	w.await("the failure", func() bool { return replica.PrimaryOf(replica.Me).Is(bus.Failed) })
	voter.diskError = errors.New("no space")
	if w.run(3 * timeout); replica.leads() || voter.votedIn != 0 {
		t.Fatal("a vote was cast that is not on disk")
	}
	voter.diskError = nil
	w.await("a new primary", replica.leads)
}

func TestAVoteIsRememberedAcrossARestart(t *testing.T) {
	w := newWorld(t, 7, 3, 0, 0)
	voter, first, second := w.servers[1], w.servers[3], w.servers[4]
	epoch := voter.CurrentEpoch + 1
	for _, candidate := range []*server{first, second} {
		request := &bus.Message{Type: bus.VoteRequest}
		candidate.fillHeader(&request.Header)
		request.CurrentEpoch, request.Forced = epoch, true
		voter.Receive(voter.sees(candidate).out.Conn, request)
		if cast := voter.Stats.Sent[bus.Vote] == 1; cast != (candidate == first) {
			t.Errorf("vote for node %d: %v", candidate.settings.Port, cast)
		}
		voter.kill()
		voter.start()
		w.settle()
	}
}

func TestASpareReplicaMovesToAnOrphan(t *testing.T) {
	w := newWorld(t, 8, 3, 0, 0, 1, 2)
	w.servers[5].kill()
	w.run(orphanDelay + 4*timeout)
	follows := []int{w.servers[3].follows, w.servers[4].follows, w.servers[6].follows}
	if slices.Sort(follows); !slices.Equal(follows, []int{1, 2, 3}) {
		t.Errorf("the replicas follow %v, want one for each primary", follows)
	}
}

func TestAMovedSlotStaysMovedWhenItsSourceGainsAHigherEpoch(t *testing.T) {
	w := newWorld(t, 9, 3)
	source, target, bystander := w.servers[0], w.servers[1], w.servers[2]
	bystander.side = 1
	target.do(func() { target.SetImporting(5, target.sees(source)) })
	target.do(func() { target.Transfer(5, target.Me) })
	w.deliver()
	bystander.side, target.side = 0, 1
	source.do(source.takeNextEpoch)
	w.deliver()
	target.side = 0
	w.settle()
	if target.Owner(5) != target.Me || len(target.dropped) > 0 || !slices.Equal(source.dropped, []int{5}) {
		t.Errorf("the target dropped the keys of %v, and the source those of %v", target.dropped, source.dropped)
	}
}

func TestOneForgetIsEnough(t *testing.T) {
	w := newWorld(t, 10, 3)
	extra, first := w.addServer(), w.servers[0]
	w.settle()
	first.do(func() { first.Forget(first.sees(extra)) })
	w.run(5 * timeout)
	for _, s := range w.servers[:3] {
		if s.sees(extra) != nil {
			t.Errorf("node %d still knows the forgotten one", s.settings.Port)
		}
	}
}

func TestAResetNodeIsNotTakenForItsOldSelf(t *testing.T) {
	w := newWorld(t, 11, 3, 0)
	first, replica := w.servers[0], w.servers[3]
	old := first.sees(replica)
	replica.do(func() { replica.Reset(true) })
	if w.run(4 * timeout); !old.Is(bus.NoAddress) || !old.Is(bus.Failed) || len(replica.Nodes()) != 1 || replica.follows != 0 {
		t.Errorf("the cluster has:\n%sand the node:\n%s", first.disk, replica.disk)
	}
}

func TestTheClusterHealsAfterAnyCrashesAndPartitions(t *testing.T) {
	for seed := range uint64(6) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			w := newWorld(t, seed, 3, 0, 1, 2, 0)
			for range 15 {
				switch s := w.servers[w.random.IntN(len(w.servers))]; {
				case s.dead:
					s.start()
				case s.side != 0 || w.random.IntN(3) == 0:
					s.side = 1 - s.side
				case s.PrimaryOf(s.Me) != nil && w.random.IntN(2) == 0:
					s.do(s.Failover)
				default:
					s.kill()
				}
				w.run(time.Duration(w.random.IntN(30)) * TickInterval)
			}
			for _, s := range w.servers {
				if s.side = 0; s.dead {
					s.start()
				}
			}
			w.settle()
			if size := w.servers[0].Size(); size != 3 {
				t.Errorf("%d primaries own slots, want 3", size)
			}
		})
	}
}
