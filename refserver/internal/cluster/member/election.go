package member

import (
	"time"

	"github.com/respgauge/respgauge/refserver/internal/cluster/bus"
)

const (
	// electionDelay lets the news of a failure reach the voters. As much again
	// is random, so that replicas do not stand together.
	electionDelay = 500 * time.Millisecond
	// rankDelay is added for each replica that has more of the data.
	rankDelay = time.Second
)

// election is a replica's bid for its primary's place.
type election struct {
	// opens is zero while there is no bid. It leaves out the delay for rank.
	opens time.Time
	// asked is when the votes were requested, under epoch.
	asked time.Time
	epoch uint64
	votes map[*Node]bool
}

// campaign takes this node's bid, if it should make one, as far as it can go now.
func (m *Member) campaign(now time.Time) {
	primary, manual := m.PrimaryOf(m.Me), m.handoverReady()
	if primary == nil || primary.slotCount == 0 || !manual && !m.mayReplace(primary, now) {
		m.election = election{}
		return
	}
	e, term := &m.election, max(2*m.settings.NodeTimeout, 2*time.Second)
	if e.opens.IsZero() || !e.asked.IsZero() && now.Sub(e.asked) > 2*term {
		*e = election{opens: now.Add(electionDelay + time.Duration(m.random.Int64N(int64(electionDelay))))}
		// The other replicas rank themselves by this one's offset.
		m.post(&bus.Message{Type: bus.Pong}, m.linksTo(func(n *Node) bool { return n.PrimaryID == primary.ID })...)
	}
	switch {
	case e.asked.IsZero() && (manual || now.Sub(e.opens) >= time.Duration(m.rank(primary))*rankDelay):
		m.CurrentEpoch++
		e.asked, e.epoch, e.votes = now, m.CurrentEpoch, map[*Node]bool{}
		m.log.Info("standing for election", "epoch", e.epoch)
		m.post(&bus.Message{Type: bus.VoteRequest, Header: bus.Header{Forced: manual}}, m.linksTo(everyone)...)
	case len(e.votes) >= m.majority() && now.Sub(e.asked) <= term:
		m.log.Info("won the election", "epoch", e.epoch)
		m.Me.Epoch = max(m.Me.Epoch, e.epoch)
		m.replace(primary)
	}
}

// mayReplace reports whether primary has failed, and this node's copy is fit to stand in.
func (m *Member) mayReplace(primary *Node, now time.Time) bool {
	if !primary.Is(bus.Failed) || m.settings.NoFailover {
		return false
	}
	_, inTouch := m.host.Progress()
	// The time that it took to notice the failure does not count.
	return m.settings.MaxDataAge == 0 || now.Sub(inTouch)-m.settings.NodeTimeout <= m.settings.MaxDataAge
}

// rank returns how many of primary's replicas have a better claim than this one.
func (m *Member) rank(primary *Node) int {
	offset, _ := m.host.Progress()
	return m.count(func(n *Node) bool {
		rival := n.PrimaryID == primary.ID && !n.Is(bus.Myself|bus.NoFailover|bus.Failed)
		return rival && (n.Offset > offset || n.Offset == offset && n.ID < m.Me.ID)
	})
}

func (m *Member) countVote(voter *Node, message *bus.Message) {
	if e := &m.election; e.votes != nil && voter.votes() && message.CurrentEpoch >= e.epoch {
		e.votes[voter] = true
	}
}

// replace makes this replica the owner of its primary's slots.
func (m *Member) replace(primary *Node) {
	m.makePrimary(m.Me)
	for slot := range primary.slots.All() {
		m.Assign(slot, m.Me)
	}
	m.election, m.handover, m.downUntil = election{}, handover{}, time.Time{}
	m.announce()
}

// vote answers a candidate. A refusal is silent.
func (m *Member) vote(candidate *Node, request *bus.Message, now time.Time) {
	if !m.Me.votes() {
		return
	}
	if objection := m.objection(candidate, request, now); objection != "" {
		m.log.Info("refused a vote", "candidate", candidate.ID, "epoch", request.CurrentEpoch, "because", objection)
		return
	}
	m.log.Info("voted", "candidate", candidate.ID, "epoch", m.CurrentEpoch)
	m.lastVote, m.PrimaryOf(candidate).votedOn = m.CurrentEpoch, now
	m.post(&bus.Message{Type: bus.Vote}, candidate.out)
}

func (m *Member) objection(candidate *Node, request *bus.Message, now time.Time) string {
	switch primary := m.PrimaryOf(candidate); {
	case request.CurrentEpoch < m.CurrentEpoch:
		return "its epoch is past"
	case m.lastVote >= m.CurrentEpoch:
		return "this node has voted in that epoch"
	case primary == nil:
		return "it is no replica of a known primary"
	case !primary.Is(bus.Failed) && !request.Forced:
		return "its primary has not failed"
	case now.Sub(primary.votedOn) < 2*m.settings.NodeTimeout:
		return "this node has just voted for a replica of that primary"
	}
	for slot := range request.Slots.All() {
		if owner := m.owners[slot]; owner != nil && owner.Epoch > request.ConfigEpoch && !m.disowned.Has(slot) {
			return "a slot that it wants has a newer owner"
		}
	}
	return ""
}
