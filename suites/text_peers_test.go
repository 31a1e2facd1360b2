//go:build peers

package suites_test

import (
	"testing"

	"github.com/respgauge/respgauge/internal/realservers"
)

func TestRecordingOnRedis(t *testing.T) {
	expectRecording(t, realservers.Start(t, "redis-8.8").Addr())
}
