package sentinel

import (
	"fmt"
	"strconv"
	"time"

	"github.com/respgauge/respgauge/internal/resp"
)

const (
	// nobody stands in place of a candidate in a question that asks for no vote.
	nobody = "*"
	// maxEpoch leaves room to count on from any epoch that is accepted.
	maxEpoch = 1 << 62
	// An opinion that the primary is down counts for so many ask periods.
	opinionLife = 5
)

// vote is a sentinel's choice of leader for a group. It has one in each epoch.
// After a restart it knows the epoch alone, which is enough not to vote twice.
type vote struct {
	leader string
	epoch  int64
}

// peer is what is known of another sentinel alone.
type peer struct {
	helloAt, askedAt time.Time
	// sawDownAt is when it last said that the primary is down, unless it has
	// since said otherwise.
	sawDownAt time.Time
	vote      vote
}

func parseEpoch(text string, into *int64) (valid bool) {
	epoch, valid := resp.ParseInt(text)
	*into = epoch
	return valid && epoch >= 0 && epoch < maxEpoch
}

func (s *Sentinel) raiseEpoch(epoch int64) {
	if epoch > s.epoch {
		s.epoch, s.unsaved = epoch, true
		s.emit("+new-epoch", strconv.FormatInt(epoch, 10))
	}
}

// castVote gives the epoch's vote to the first who asks. A vote that cannot be
// saved is not cast, since after a restart it could be cast again.
func (g *group) castVote(request vote) error {
	s := g.s
	s.raiseEpoch(request.epoch)
	if request.epoch < s.epoch || request.epoch <= g.vote.epoch {
		return nil
	}
	earlier := g.vote
	g.vote = request
	if err := s.save(); err != nil {
		g.vote = earlier
		return err
	}
	// The winner gets time to finish. Chance parts the candidates of a split vote.
	g.quietUntil = time.Now().Add(2*g.failoverTimeout + s.jitter(s.periods.ask))
	g.alert("+vote-for-leader", fmt.Sprintf("%s %d", request.leader, request.epoch))
	return nil
}

// askPeers asks whether the others find the primary down too, and during an
// election for their votes.
func (g *group) askPeers() {
	if !g.primary.down() {
		return
	}
	request := vote{nobody, g.s.epoch}
	if f := g.failover; f != nil && f.phase == electing {
		request = vote{g.s.id, f.epoch}
	}
	primary := g.primary
	for _, peer := range g.peers {
		if !due(&peer.askedAt, g.s.periods.ask) {
			continue
		}
		peer.send(func(reply resp.Value) {
			if primary == g.primary {
				peer.noteOpinion(reply)
			}
		}, []string{"SENTINEL", "is-master-down-by-addr",
			g.s.shown(primary.addr), primary.addr.port, strconv.FormatInt(request.epoch, 10), request.leader})
	}
}

func (n *node) noteOpinion(reply resp.Value) {
	if len(reply.Items) != 3 {
		return
	}
	down, leader, epoch := reply.Items[0].Int == 1, reply.Items[1].Text, reply.Items[2].Int
	n.sawDownAt = time.Time{}
	if down {
		n.sawDownAt = time.Now()
	}
	if leader != nobody {
		n.vote = vote{leader, epoch}
	}
}

func (n *node) seesPrimaryDown() bool {
	return time.Since(n.sawDownAt) < opinionLife*n.g.s.periods.ask
}

// count returns how many sentinels fit, with this one among them.
func (g *group) count(fits func(*node) bool) int64 {
	count := int64(1)
	for _, peer := range g.peers {
		if fits(peer) {
			count++
		}
	}
	return count
}

// majority is of all the sentinels ever seen, whether they answer or not.
func (g *group) majority() int64 {
	return int64(len(g.peers)+1)/2 + 1
}

func (g *group) agreedDown() bool {
	return !g.agreedDownAt.IsZero()
}

// checkAgreement decides on "objectively down".
func (g *group) checkAgreement() {
	agreeing := g.count((*node).seesPrimaryDown)
	switch down := g.primary.down() && agreeing >= g.quorum; {
	case down && !g.agreedDown():
		g.agreedDownAt = time.Now()
		g.alert("+odown", fmt.Sprintf("%s #quorum %d/%d", g.primary, agreeing, g.quorum))
	case !down && g.agreedDown():
		g.agreedDownAt = time.Time{}
		g.primary.alert("-odown")
	}
}

// stand starts a failover in a new epoch. A forced one needs no other's vote.
func (g *group) stand(forced bool) error {
	candidacy := vote{g.s.id, g.s.epoch + 1}
	if err := g.castVote(candidacy); err != nil {
		g.quietUntil = time.Now().Add(g.s.periods.ask)
		return err
	}
	g.primary.alert("+try-failover")
	g.failover = &failover{
		g: g, epoch: candidacy.epoch, forced: forced,
		phase: electing, startedAt: time.Now(), phaseAt: time.Now(), moves: map[*node]*move{},
	}
	for _, n := range g.nodes() {
		n.askedAt, n.infoAskedAt = time.Time{}, time.Time{}
	}
	return nil
}

func (f *failover) elected() bool {
	g := f.g
	votes := g.count(func(peer *node) bool { return peer.vote == vote{g.s.id, f.epoch} })
	return votes >= max(g.quorum, g.majority())
}
