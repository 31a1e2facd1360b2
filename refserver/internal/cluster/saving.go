package cluster

import "github.com/respgauge/respgauge/refserver/internal/engine"

// saving makes a change reach the disk before its reply leaves.
func saving(change handler) handler {
	return func(n *Node, c *engine.Call) error {
		if err := change(n, c); err != nil {
			return err
		}
		return saveError(n.Commit())
	}
}

// savingSlots is saving for a change that Commit leaves to the background. Only
// the operator waits for the disk, and is then told OK.
func savingSlots(change handler) handler {
	return func(n *Node, c *engine.Call) error {
		if err := saving(change)(n, c); err != nil {
			return err
		}
		if !c.CanBlock() {
			return confirm(c.Reply, n.file.flush())
		}
		client, waiting := c.Client, true
		n.server.Go(func() {
			err := n.file.flush()
			n.server.Do(func() {
				if waiting {
					client.Unblock(func(r *engine.Reply) error { return confirm(r, err) })
				}
			})
		})
		return c.Block(engine.Wait{Firm: true, OnEnd: func() { waiting = false }})
	}
}

func confirm(r *engine.Reply, saved error) error {
	if saved != nil {
		return saveError(saved)
	}
	r.OK()
	return nil
}

func saveError(cause error) error {
	if cause == nil {
		return nil
	}
	return engine.Errorf("error saving the cluster node config: %v", cause)
}
