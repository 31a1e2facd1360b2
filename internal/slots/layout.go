package slots

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"strings"
	"time"

	"github.com/samber/lo"

	"github.com/respgauge/respgauge/internal/catalog"
	"github.com/respgauge/respgauge/internal/resp"
)

// Layout is Fetch for any deployment. Outside a cluster, the primary has every slot.
func (t *Tracker) Layout(ctx context.Context, withReplicas bool) (Map, error) {
	m, err := t.primariesMap(ctx)
	if err != nil {
		return Map{}, err
	}
	listed := m.Replicas
	m.Replicas = map[string][]string{}
	if !withReplicas {
		return m, nil
	}
	for _, primary := range m.Primaries() {
		// CLUSTER SLOTS leaves out a replica that has not been sent a write yet.
		if m.Replicas[primary] = listed[primary]; len(listed[primary]) == 0 {
			m.Replicas[primary], err = t.replicasOf(ctx, primary)
		}
		if err != nil && !t.IsCluster {
			return Map{}, fmt.Errorf("INFO replication: %w", err)
		}
	}
	return m, nil
}

func (t *Tracker) primariesMap(ctx context.Context) (Map, error) {
	if t.IsCluster {
		return t.Fetch(ctx)
	}
	primary, err := t.Primary(ctx)
	return Map{Ranges: []Range{{Last: catalog.Slots - 1, Node: primary}}}, err
}

// replicasOf returns the replicas that have the primary's data.
func (t *Tracker) replicasOf(ctx context.Context, primary string) (replicas []string, err error) {
	// A primary that hangs must not keep its successor from being found.
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	reply, err := t.Ask(ctx, primary, "INFO", "replication")
	info := resp.ParseInfo(reply)
	for i := 0; info[fmt.Sprint("slave", i)] != ""; i++ {
		facts := lo.SliceToMap(strings.Split(info[fmt.Sprint("slave", i)], ","), func(pair string) (string, string) {
			name, value, _ := strings.Cut(pair, "=")
			return name, value
		})
		// Kvrocks tells no state.
		if cmp.Or(facts["state"], "online") == "online" {
			replicas = append(replicas, net.JoinHostPort(facts["ip"], facts["port"]))
		}
	}
	return replicas, cmp.Or(err, reply.Err())
}
