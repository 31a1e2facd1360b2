package scripting

import (
	"testing"

	"github.com/respgauge/respgauge/internal/resp"
	"github.com/respgauge/respgauge/refserver/internal/lua"
)

// FuzzReplyReader holds the reader to the framing that resp.Scan has checked.
func FuzzReplyReader(f *testing.F) {
	f.Add([]byte("*5\r\n$1\r\na\r\n$-1\r\n:-7\r\n+OK\r\n-ERR no\r\n"))
	f.Add([]byte("|1\r\n+a\r\n_\r\n%2\r\n#t\r\n~1\r\n,1.5\r\n(12\r\n=5\r\ntxt:a\r\n"))
	m := lua.New()
	f.Fuzz(func(t *testing.T, wire []byte) {
		size, _ := resp.Scan(wire)
		if size == 0 {
			return
		}
		reader := replyReader{m, wire[:size]}
		// A map's key may be one that no table can have, which is a Lua error.
		if err := m.Run(func() error { return nil }, func() { reader.read() }); err == nil && len(reader.rest) > 0 {
			t.Errorf("%q was left of %q", reader.rest, wire[:size])
		}
	})
}
