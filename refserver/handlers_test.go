package refserver

import (
	"slices"
	"testing"

	"github.com/respgauge/respgauge/internal/catalog"
	"github.com/respgauge/respgauge/refserver/internal/engine"
)

func TestOnlyAtomicSlotMigrationLacksAHandler(t *testing.T) {
	served := connect(t, Test(t).Addr()).do("COMMAND LIST").Texts()
	for _, command := range catalog.For(engine.Profile).All() {
		if isServed := slices.Contains(served, command.Name); isServed == (command.Name == "cluster|migration") {
			t.Errorf("%s has a handler: %t", command.Name, isServed)
		}
	}
}
