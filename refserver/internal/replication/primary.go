// Package replication owns the server's role as a primary: SYNC, which sends a
// client a snapshot and then every write, and the commands that ask about it.
package replication

import (
	"maps"
	"net"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/respgauge/respgauge/internal/resp"
	"github.com/respgauge/respgauge/refserver/internal/engine"
)

var part = engine.NewPart(newPrimary)

func init() {
	engine.Register(map[string]engine.Handler{"replconf": replconf, "sync": fullSync, "role": role, "wait": wait})
}

type primary struct {
	server   *engine.Server
	id       string
	replicas map[*engine.Client]*replica // also those that have only sent REPLCONF
	pingedAt time.Time
	syncs    int64
}

func newPrimary(server *engine.Server) *primary {
	p := &primary{server: server, id: engine.NewID(), replicas: map[*engine.Client]*replica{}, pingedAt: server.Now()}
	server.Hooks.Disconnected = append(server.Hooks.Disconnected, p.forget)
	server.Hooks.Tick = append(server.Hooks.Tick, p.ping)
	server.Hooks.ResetStats = append(server.Hooks.ResetStats, func() { p.syncs = 0 })
	server.AddInfo("Replication", p.info)
	server.AddInfo("Stats", func(i *engine.Info) { i.Int("sync_full", p.syncs) })
	return p
}

func (p *primary) replica(client *engine.Client) *replica {
	if p.replicas[client] == nil {
		host, _, _ := net.SplitHostPort(client.Addr)
		p.replicas[client] = &replica{client: client, host: host, stream: engine.Stream{ForReplica: true}}
	}
	return p.replicas[client]
}

func (p *primary) forget(client *engine.Client) {
	if r := p.replicas[client]; r != nil && r.stopFollowing != nil {
		r.stopFollowing()
	}
	delete(p.replicas, client)
}

// attached returns the replicas that have sent SYNC, the oldest first.
func (p *primary) attached() []*replica {
	all := slices.SortedFunc(maps.Values(p.replicas), func(a, b *replica) int { return int(a.client.ID - b.client.ID) })
	return slices.DeleteFunc(all, func(r *replica) bool { return !r.client.Is(engine.Replica) })
}

// ping lets the replicas of an idle primary tell it from a dead one.
func (p *primary) ping() {
	period := time.Duration(p.server.Config.Int("repl-ping-replica-period")) * time.Second
	if p.server.Now().Sub(p.pingedAt) < period {
		return
	}
	p.pingedAt = p.server.Now()
	for _, r := range p.replicas {
		if r.state == online {
			_ = r.client.Push().Raw(resp.AppendCommand(nil, "ping"))
		}
	}
}

func (p *primary) info(i *engine.Info) {
	i.Text("role", "master")
	i.Count("connected_slaves", len(p.attached()))
	for n, r := range p.attached() {
		state := "online"
		if r.state == receiving {
			state = "send_bulk"
		}
		i.Textf("slave"+strconv.Itoa(n), "ip=%s,port=%d,state=%s,offset=0,lag=0", r.host, r.port, state)
	}
	i.Text("master_failover_state", "no-failover")
	i.Text("master_replid", p.id)
	i.Text("master_replid2", strings.Repeat("0", len(p.id)))
	// Offsets and the backlog belong to PSYNC, which no replica here has sent.
	i.Int("master_repl_offset", 0)
	i.Int("second_repl_offset", -1)
	i.Flag("repl_backlog_active", false)
	i.Int("repl_backlog_size", p.server.Config.Int("repl-backlog-size"))
	i.Int("repl_backlog_first_byte_offset", 0)
	i.Int("repl_backlog_histlen", 0)
}

func replconf(c *engine.Call) (err error) {
	if len(c.Args)%2 != 0 {
		return engine.ErrSyntax
	}
	r := part.Of(c.Server).replica(c.Client)
	for options := engine.Options(c.Args); options.More() && err == nil; {
		switch {
		case options.Flag("listening-port"):
			r.port, err = engine.Int(options.Next())
		case options.Flag("ip-address"):
			r.host = string(options.Next())
		case options.Flag("capa"):
			r.takesEndMark = engine.Is(options.Next(), "eof") || r.takesEndMark
		case options.Flag("rdb-only"):
			var only int64
			only, err = engine.IntBetween(options.Next(), 0, 1)
			r.snapshotOnly = only == 1
		case options.Flag("rdb-filter-only"):
			return engine.Errorf("Unsupported rdb-filter-only option: %s", options.Next())
		case options.Flag("ack"), options.Flag("getack"):
			r.acknowledge()
			return nil // Neither is ever answered.
		default:
			return engine.Errorf("Unrecognized REPLCONF option: %s", options.Next())
		}
	}
	if err != nil {
		return err
	}
	return c.Reply.OK()
}

func role(c *engine.Call) error {
	replicas := slices.DeleteFunc(part.Of(c.Server).attached(), func(r *replica) bool { return r.state == receiving })
	c.Reply.Array(3)
	_ = c.Reply.Text("master")
	_ = c.Reply.Int(0)
	c.Reply.Array(len(replicas))
	for _, r := range replicas {
		_ = c.Reply.Texts(r.host, strconv.FormatInt(r.port, 10), "0")
	}
	return nil
}

// wait always counts zero, because a replica that came by SYNC confirms no offset.
func wait(c *engine.Call) error {
	wanted, err := engine.Int(c.Args[0])
	if err != nil {
		return err
	}
	timeout, err := c.TimeoutMillis(c.Args[1])
	if err != nil {
		return err
	}
	confirmed := func(r *engine.Reply) error { return r.Int(0) }
	if wanted <= 0 {
		return confirmed(c.Reply)
	}
	return c.Block(engine.Wait{Timeout: timeout, OnTimeout: confirmed})
}
