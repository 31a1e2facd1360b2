package spec

import (
	"errors"
	"slices"
	"strings"

	"github.com/respgauge/respgauge/internal/resp"
	"github.com/respgauge/respgauge/internal/target"
)

// Launch starts an empty server with redis-server's directives, such as
// "--appendonly", "yes", for the rest of the spec. The spec is skipped if the
// target was not launched or refuses them. A start takes tens of milliseconds,
// so such a spec is usually RESP2Only.
func (c *Client) Launch(directives ...string) *Server {
	t := c.trial
	t.checkLaunches()
	t.record(step{remark: strings.TrimSpace("start another server " + resp.Join(directives...))})
	started, tuning, err := t.startSibling(directives)
	switch {
	case errors.Is(err, target.ErrNotLaunched):
		t.skipUnlaunched()
	case err != nil && len(directives) == 0:
		t.skip("needs a second server, which does not start")
	case err != nil:
		t.skip("needs a server that starts with " + resp.Join(directives...))
	}
	server := &Server{trial: t, target: started, keeper: &keeper{target: started}, tuning: tuning}
	end := func() { _ = started.Launched.Close() } // at worst a temporary directory remains
	t.closers = append(t.closers, end, server.keeper.close)
	return server
}

// checkLaunches keeps the label true for those who choose specs by it.
func (t *trial) checkLaunches() {
	if !slices.Contains(t.spec.Labels, launchLabel) {
		panic("a spec that starts servers needs the trait Launches")
	}
}

// frequentChores has Redis notice within 10 ms, not 100, that a background job
// has ended or that SIGTERM has come. A server that refuses it does without.
var frequentChores = []string{"--hz", "100"}

// startSibling also returns the directives that it has added.
func (t *trial) startSibling(directives []string) (started *target.Target, tuning []string, err error) {
	for _, tuning = range [][]string{frequentChores, nil} {
		if started, err = t.session.target.Sibling(t.ctx, 0, slices.Concat(tuning, directives)...); err == nil || t.ctx.Err() != nil {
			break
		}
	}
	return started, tuning, err
}
