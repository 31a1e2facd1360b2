package refserver

import (
	"slices"
	"testing"

	"github.com/respgauge/respgauge/internal/catalog"
)

// waiting are the commands of modules that have no handler yet.
var waiting = []string{
	"module|help", "module|load", "module|loadex", "module|unload",
}

func TestEveryCommandHasAHandler(t *testing.T) {
	served := connect(t, Test(t).Addr()).do("COMMAND LIST").Texts()
	for _, command := range catalog.For(catalog.Redis72).All() {
		switch has, waits := slices.Contains(served, command.Name), slices.Contains(waiting, command.Name); {
		case !has && !waits:
			t.Errorf("%s has no handler", command.Name)
		case has && waits:
			t.Errorf("%s has a handler, so it must leave the waiting list", command.Name)
		}
	}
}
