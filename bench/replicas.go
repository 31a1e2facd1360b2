package bench

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/samber/lo"

	"github.com/respgauge/respgauge/bench/internal/engine"
	"github.com/respgauge/respgauge/internal/slots"
	"github.com/respgauge/respgauge/internal/wait"
	"github.com/respgauge/respgauge/reports"
)

// catchUpTime is how long a replica may go without getting nearer to the end of the load.
const catchUpTime = time.Minute

func (s *session) layout(ctx context.Context) (slots.Map, error) {
	return s.target.Layout(ctx, s.ReadReplicas)
}

// checkReplicas refuses a target without the replicas that were asked for, and
// says where a workload's reads go to a primary all the same.
func (s *session) checkReplicas(ctx context.Context) error {
	if !s.ReadReplicas {
		return nil
	}
	layout, err := s.layout(ctx)
	if err != nil {
		return err
	}
	primaries, in := layout.Primaries(), s.instance
	switch alone := lo.CountBy(primaries, func(primary string) bool { return len(layout.Replicas[primary]) == 0 }); {
	case alone == len(primaries):
		return errors.New("--read-replicas was given, and the server has no replica online: name a primary that has one")
	case !slices.Contains(in.Reads, true):
		in.Caveats = append(in.Caveats, "no operation of the workload is sent to replicas")
	case alone > 0:
		in.Caveats = append(in.Caveats, "a primary without a replica answers its own reads")
	}
	return nil
}

// awaitReplicas waits until each replica has all that was loaded, so that lag is no excuse for lacking any of it.
func (s *session) awaitReplicas(ctx context.Context) error {
	if !slices.Contains(s.instance.Reads, true) || s.stopped != "" {
		return nil
	}
	layout, err := s.layout(ctx)
	for primary, replicas := range layout.Replicas {
		info, failure := s.target.Info(ctx, primary, "replication")
		err = cmp.Or(err, failure)
		for _, replica := range replicas {
			if err == nil {
				err = s.awaitOffset(ctx, replica, info.Int("master_repl_offset"))
			}
		}
	}
	return err
}

func (s *session) awaitOffset(ctx context.Context, replica string, want int64) error {
	const pause = 10 * time.Millisecond
	for reached, since := int64(0), time.Now(); time.Since(since) < catchUpTime; {
		info, err := s.target.Info(ctx, replica, "replication")
		switch offset := info.Int("slave_repl_offset"); {
		case err != nil:
			return fmt.Errorf("its replica %s: %w", replica, err)
		case offset >= want:
			return nil
		case offset > reached:
			reached, since = offset, time.Now()
		}
		if !wait.For(ctx, pause) {
			return ctx.Err()
		}
	}
	return fmt.Errorf("its replica %s lacks a part of the load, and has got no further for %v", replica, catchUpTime)
}

func describeFailovers(seen []engine.Failover) (failovers []reports.Failover) {
	for _, f := range seen {
		shown := reports.Failover{From: f.From, To: f.To, At: cmp.Or(f.Stopped, f.Learnt).Seconds()}
		if f.Stopped > 0 {
			shown.Outage = max(0, f.Resumed-f.Stopped).Seconds()
		}
		failovers = append(failovers, shown)
	}
	return failovers
}
