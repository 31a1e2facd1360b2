package replication

import (
	"slices"
	"strconv"

	"github.com/respgauge/respgauge/refserver/internal/engine"
)

func (n *Node) role(c *engine.Call) error {
	if u := n.upstream; u != nil {
		c.Reply.Array(5)
		c.Reply.Text("slave")
		c.Reply.Text(u.Host)
		c.Reply.Count(u.Port)
		c.Reply.Text(string(u.phase))
		if !u.Up {
			c.Reply.Int(-1)
			return nil
		}
		c.Reply.Int(n.offset)
		return nil
	}
	replicas := slices.DeleteFunc(slices.Clone(n.replicas), func(r *replica) bool { return !r.isOnline() })
	c.Reply.Array(3)
	c.Reply.Text("master")
	c.Reply.Int(n.offset)
	c.Reply.Array(len(replicas))
	for _, r := range replicas {
		c.Reply.Texts(r.host, strconv.FormatInt(r.port, 10), strconv.FormatInt(max(r.applied, 0), 10))
	}
	return nil
}

// Report implements engine.Reporter.
func (n *Node) Report(i *engine.Info) {
	switch i.Section {
	case "Replication":
		n.info(i)
	case "Stats":
		n.statsInfo(i)
	case "Memory":
		i.Count("mem_replication_backlog", n.backlog.len())
		i.Int("mem_total_replication_buffers", int64(n.backlog.len())+n.server.Clients.Memory().Replicas)
	}
}

// ResetStats implements engine.Reporter.
func (n *Node) ResetStats() { n.stats = stats{} }

func (n *Node) info(i *engine.Info) {
	if n.upstream != nil {
		n.replicaInfo(i, n.upstream)
	} else {
		i.Text("role", "master")
	}
	i.Count("connected_slaves", len(n.replicas))
	if n.wantsGoodReplicas() {
		i.Int("min_slaves_good_slaves", n.goodReplicas())
	}
	for at, r := range n.replicas {
		state, lag := "send_bulk", int64(0)
		if r.isOnline() {
			state, lag = "online", n.secondsSince(r.ackedAt)
		}
		i.Textf("slave"+strconv.Itoa(at), "ip=%s,port=%d,state=%s,offset=%d,lag=%d", r.host, r.port, state, max(r.applied, 0), lag)
	}
	i.Text("master_failover_state", n.failoverState())
	i.Text("master_replid", n.id)
	i.Text("master_replid2", n.formerID)
	i.Int("master_repl_offset", n.offset)
	i.Int("second_repl_offset", n.forkedAt)
	i.Flag("repl_backlog_active", n.backlog != nil)
	i.Int("repl_backlog_size", n.server.Config.ReplBacklogSize)
	i.Int("repl_backlog_first_byte_offset", n.firstInBacklog())
	i.Count("repl_backlog_histlen", n.backlog.len())
}

func (n *Node) replicaInfo(i *engine.Info, u *upstream) {
	config := n.server.Config
	status, silence, downFor := "down", int64(-1), int64(-1)
	if u.Up {
		status, silence = "up", n.secondsSince(u.LastHeard)
	} else if !u.DownSince.IsZero() {
		downFor = n.secondsSince(u.DownSince)
	}
	i.Text("role", "slave")
	i.Text("master_host", u.Host)
	i.Count("master_port", u.Port)
	i.Text("master_link_status", status)
	i.Int("master_last_io_seconds_ago", silence)
	i.Flag("master_sync_in_progress", u.phase == transferring)
	i.Int("slave_read_repl_offset", n.offset)
	i.Int("slave_repl_offset", n.offset)
	if u.phase == transferring {
		i.Int("master_sync_read_bytes", u.session.received.Load())
		i.Int("master_sync_last_io_seconds_ago", int64(u.session.silence().Seconds()))
	}
	if !u.Up {
		i.Int("master_link_down_since_seconds", downFor)
	}
	i.Int("slave_priority", config.ReplicaPriority)
	i.Flag("slave_read_only", config.ReplicaReadOnly)
	i.Flag("replica_announced", config.ReplicaAnnounced)
}

func (n *Node) statsInfo(i *engine.Info) {
	i.Int("total_net_repl_input_bytes", n.stats.bytesIn)
	i.Int("total_net_repl_output_bytes", n.stats.bytesOut)
	i.Decimal("instantaneous_input_repl_kbps", n.stats.inputRate.PerSecond()/1024)
	i.Decimal("instantaneous_output_repl_kbps", n.stats.outputRate.PerSecond()/1024)
	i.Int("sync_full", n.stats.fullSyncs)
	i.Int("sync_partial_ok", n.stats.resumed)
	i.Int("sync_partial_err", n.stats.notResumed)
	i.Count("slave_expires_tracked_keys", len(n.ownDeadlines))
	i.Int("unexpected_error_replies", n.stats.failures)
}
