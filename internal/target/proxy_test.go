package target_test

import (
	"testing"

	"github.com/alicebob/miniredis/v2"

	"github.com/respgauge/respgauge/internal/brokenserver"
	"github.com/respgauge/respgauge/internal/target"
)

func TestALaunchedProxyIsNotDisposable(t *testing.T) {
	backend := miniredis.RunT(t)
	for onINFO, proxy := range map[string]brokenserver.Proxy{
		"hangs up":        {Arities: map[string]int{"PING": 1, "SET": 3, "GET": 2, "DEL": 2}},
		"gives an error":  {Arities: map[string]int{"PING": 1, "SET": 3, "GET": 2, "DEL": 2}, Refusal: "ERR unsupported command"},
		"names no server": {Arities: map[string]int{"PING": 1, "SET": 3, "GET": 2, "DEL": 2, "INFO": -1}, Refusal: "ERR unsupported command"},
	} {
		proxy.Upstream = backend.Addr()
		opened := open(t, target.Ref, target.Options{Ref: proxy})
		if opened.Disposable || len(backend.Keys()) > 0 {
			t.Errorf("%s: got %s, which left %q", onINFO, opened, backend.Keys())
		}
	}
}
