package refserver

import (
	"strings"
	"sync"
)

// TB is what Test needs of a testing.TB. If it also has Log, that gets the server's log.
type TB interface {
	Helper()
	Fatal(args ...any)
	Cleanup(func())
}

// Test starts a server with redis-server's arguments, until the test ends.
func Test(t TB, args ...string) *Server {
	t.Helper()
	return TestWith(t, Options{Args: args})
}

// TestWith is Test with all the options.
func TestWith(t TB, options Options) *Server {
	t.Helper()
	// A testing.F, which alone has Add, panics if it is logged to while its target runs.
	_, isFuzzing := t.(interface{ Add(args ...any) })
	if logger, canLog := t.(logger); canLog && !isFuzzing && options.Log == nil {
		log := &testLog{logger: logger}
		t.Cleanup(log.close)
		options.Log = log
	}
	s, err := Start(options)
	if err != nil {
		t.Fatal(err)
	}
	s.test = t
	t.Cleanup(s.Kill)
	return s
}

// owner returns the test that a mistake is to fail.
func (s *Server) owner() TB {
	return orNoTest(s.test)
}

func orNoTest(t TB) TB {
	if t == nil {
		return noTest{}
	}
	return t
}

// noTest owns the servers that Start returns.
type noTest struct{ TB }

func (noTest) Helper()           {}
func (noTest) Fatal(args ...any) { panic(args[0]) }

type logger interface{ Log(args ...any) }

// testLog falls silent when the test ends, since logging to it would then panic.
type testLog struct {
	mu     sync.Mutex
	logger logger
}

func (l *testLog) Write(line []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.logger != nil {
		l.logger.Log(strings.TrimSuffix(string(line), "\n"))
	}
	return len(line), nil
}

func (l *testLog) close() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.logger = nil
}
