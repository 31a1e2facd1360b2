package target_test

import (
	"testing"

	"github.com/alicebob/miniredis/v2"
	"github.com/alicebob/miniredis/v2/server"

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

func TestALaunchedProxyThatPassesOnINFOIsNotDisposable(t *testing.T) {
	backend := miniredis.RunT(t)
	backend.Server().SetPreHook(func(peer *server.Peer, command string, _ ...string) bool {
		if command == "INFO" {
			peer.WriteBulk("# Server\r\nredis_version:7.2.11\r\n")
		}
		return command == "INFO"
	})
	arities := map[string]int{"PING": 1, "SET": 3, "GET": 2, "DEL": 2, "INFO": -1}
	proxy := brokenserver.Proxy{Upstream: backend.Addr(), Arities: arities, Refusal: "ERR unsupported command"}
	if opened := open(t, target.Ref, target.Options{Ref: proxy}); opened.Disposable || opened.Version != "7.2.11" {
		t.Errorf("got %s", opened)
	}
}
