package refserver

import (
	"slices"
	"testing"

	"github.com/respgauge/respgauge/internal/catalog"
	"github.com/respgauge/respgauge/refserver/internal/engine"
)

func TestEveryCommandHasAHandler(t *testing.T) {
	served := connect(t, Test(t).Addr()).do("COMMAND LIST").Texts()
	for _, command := range catalog.For(engine.Profile).All() {
		if !slices.Contains(served, command.Name) {
			t.Errorf("%s has no handler", command.Name)
		}
	}
}
