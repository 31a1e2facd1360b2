package topology

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/respgauge/respgauge/internal/catalog"
	"github.com/respgauge/respgauge/internal/resp"
	"github.com/respgauge/respgauge/internal/target"
)

// Group is the name under which the sentinels know the primary.
const Group = "main"

// Watch says who watches a primary.
type Watch struct {
	// Kinds has, for each sentinel, a server of its kind.
	Kinds []*target.Target
	// Quorum is how many must find the primary down. Zero means a majority.
	Quorum int
	// Brisk has sentinels that know SENTINEL DEBUG talk about five times as often.
	Brisk bool
}

// Sentinels launches a primary and its replicas, of the same kind as another
// server, and returns once the sentinels have found them and each other.
func Sentinels(ctx context.Context, kind *target.Target, options Options, watch Watch) (*Deployment, error) {
	return build(options, func(d *Deployment) (err error) {
		if d.dir, err = os.MkdirTemp("", "respgauge-"); err != nil {
			return err
		}
		if err := d.launchReplicated(ctx, kind); err != nil {
			return err
		}
		for _, watcher := range watch.Kinds {
			if err := d.launchSentinel(ctx, watcher, watch); err != nil {
				return err
			}
		}
		healthy := func(count int, field, value string) func(resp.Value) bool {
			return func(reply resp.Value) bool {
				for _, node := range reply.Items {
					if node.Field(field).Text != value || strings.Contains(node.Field("flags").Text, ",") {
						return false
					}
				}
				return len(reply.Items) == count
			}
		}
		replicas := healthy(options.Replicas, "master-link-status", "ok")
		if err := await(ctx, "find the replicas", d.Sentinels, replicas, "SENTINEL", "REPLICAS", Group); err != nil {
			return err
		}
		peers := healthy(len(d.Sentinels)-1, "flags", "sentinel")
		return await(ctx, "find the other sentinels", d.Sentinels, peers, "SENTINEL", "SENTINELS", Group)
	})
}

func (d *Deployment) launchReplicated(ctx context.Context, kind *target.Target) (err error) {
	primary := &Node{Directives: d.dataDirectives(kind)}
	if d.options.Separable {
		if primary.front, err = d.newRelay(0); err != nil {
			return err
		}
		primary.Directives = append(primary.Directives, "--replica-announce-port", primary.front.port)
	}
	if err := d.launch(ctx, kind, primary, "as a primary"); err != nil {
		return err
	}
	shard := Shard{Primary: primary, LastSlot: catalog.Slots - 1}
	for range d.options.Replicas {
		replica := &Node{Directives: d.dataDirectives(kind, "--replicaof", host, primary.Port)}
		if err := d.launch(ctx, kind, replica, "as a replica"); err != nil {
			return err
		}
		if !replica.Replica {
			return fmt.Errorf("%w as a replica: it ignores --replicaof", ErrUnsupported)
		}
		shard.Replicas = append(shard.Replicas, replica)
	}
	d.Shards = []Shard{shard}
	return awaitSync(ctx, shard.Replicas)
}

func (d *Deployment) launchSentinel(ctx context.Context, kind *target.Target, watch Watch) error {
	const mode = "as a sentinel"
	file := filepath.Join(d.dir, fmt.Sprintf("sentinel-%d.conf", len(d.Sentinels)))
	if err := os.WriteFile(file, d.sentinelFile(watch), 0o600); err != nil {
		return err
	}
	n := &Node{Directives: []string{file, "--sentinel"}}
	if err := d.launch(ctx, kind, n, mode); err != nil {
		return err
	}
	if _, err := n.Ask(ctx, "SENTINEL", "MASTERS"); err != nil {
		return fmt.Errorf("%w %s: %w", ErrUnsupported, mode, err)
	}
	d.Sentinels = append(d.Sentinels, n)
	// A busy machine must not put a sentinel out of action for half a minute.
	timers := "SENTINEL DEBUG tilt-trigger 60000"
	if watch.Brisk {
		timers += " publish-period 200 ask-period 200 info-period 1000"
	}
	_, _ = n.Ask(ctx, strings.Fields(timers)...) // Redis 6.2 keeps its own.
	return nil
}

func (d *Deployment) sentinelFile(watch Watch) []byte {
	primary, timeout := d.Shards[0].Primary, d.options.FailureTimeout
	var file []byte
	add := func(option string, args ...string) {
		file = fmt.Appendf(file, "sentinel %s %s %s\n", option, Group, resp.Join(args...))
	}
	add("monitor", host, primary.Port, strconv.Itoa(cmp.Or(watch.Quorum, len(watch.Kinds)/2+1)))
	add("down-after-milliseconds", milliseconds(timeout))
	add("failover-timeout", milliseconds(3*timeout))
	if user, password := primary.Login(); password != "" {
		add("auth-user", cmp.Or(user, "default"))
		add("auth-pass", password)
	}
	return file
}

func (n *Node) watchedPrimary(ctx context.Context, _ int) (string, error) {
	reply, err := n.Ask(ctx, "SENTINEL", "GET-MASTER-ADDR-BY-NAME", Group)
	if err != nil || len(reply.Items) != 2 {
		return "", cmp.Or(err, fmt.Errorf("%s knows no primary", n.Address()))
	}
	return net.JoinHostPort(reply.Items[0].Text, reply.Items[1].Text), nil
}
