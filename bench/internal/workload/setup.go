package workload

import (
	"slices"

	"github.com/samber/lo"

	"github.com/respgauge/respgauge/bench/internal/engine"
)

// SetupCommand is sent once, before the load.
type SetupCommand struct {
	Words []string
	// Where is its file and line.
	Where string
	// IsOwn says that it works on the run's own keys, which each trial and each shard has anew.
	IsOwn bool
}

// addSetup compiles one command of a setup. In a cluster, each copy of its key gets it.
func (c *compiler) addSetup(cmd command) error {
	compiled, err := c.routine(operation{trips: []trip{{cmd}}})
	if err != nil {
		return err
	}
	isOwn := c.ownsKeys && compiled.steps[0].key != nil
	compiled.count = lo.Ternary(isOwn, c.lanes, 1)
	for lane := range compiled.count {
		words := lo.Map(compiled.calls()[0].words, func(word term, _ int) string {
			return string(c.render(nil, word.compiled, &engine.Request{Key: lane}))
		})
		c.setupCommands = append(c.setupCommands, SetupCommand{words, cmd.where, isOwn})
	}
	c.setups = append(c.setups, compiled)
	return nil
}

// followedSetups returns the commands of the setup that come after its last opaque one,
// which may have undone any before it and can do nothing to the load.
func (p *program) followedSetups() []routine {
	for i, r := range slices.Backward(p.setups) {
		if r.calls()[0].isOpaque() {
			return p.setups[i+1:]
		}
	}
	return p.setups
}
