package suite

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/respgauge/respgauge/internal/display"
	"github.com/respgauge/respgauge/internal/resp"
	"github.com/respgauge/respgauge/internal/target"
)

// Server is a disposable target, and the settings that it had before any suite.
type Server struct {
	*target.Target
	original map[string]map[string]string // by node
}

// Claim notes a target's settings.
func Claim(ctx context.Context, t *target.Target) (*Server, error) {
	if !t.Disposable {
		return nil, errors.New("a suite removes all of a server's data and changes its settings: launch the server, or pass --disposable")
	}
	if _, err := t.Primaries(ctx); err != nil {
		return nil, err
	}
	s := &Server{Target: t, original: map[string]map[string]string{}}
	return s, s.onEachNode(ctx, func(node string, conn *resp.Conn) (err error) {
		s.original[node], err = settings(conn, "*")
		return err
	})
}

func (s *Server) onEachNode(ctx context.Context, use func(node string, conn *resp.Conn) error) error {
	for _, node := range s.Nodes() {
		if err := s.Patiently(ctx, node, func(conn *resp.Conn) error { return use(node, conn) }); err != nil {
			return err
		}
	}
	return nil
}

// settings returns none where CONFIG is refused.
func settings(conn *resp.Conn, pattern string) (map[string]string, error) {
	reply, err := conn.Do("CONFIG", "GET", pattern)
	found := map[string]string{}
	for pair := range slices.Chunk(reply.Texts(), 2) {
		found[pair[0]] = pair[len(pair)-1]
	}
	return found, err
}

// CheckMemory refuses a suite that asks for more than the nodes have together.
func (s *Server) CheckMemory(ctx context.Context, suite *Suite) error {
	var has int64
	for _, node := range s.Nodes() {
		// A node that does not answer fails in the next step.
		info, _ := s.Info(ctx, node)
		has += info.Int("total_system_memory")
	}
	if has > 0 && suite.Memory > has {
		return fmt.Errorf("it asks for %s of memory, and the server's machine has %s", display.Bytes(suite.Memory), display.Bytes(has))
	}
	return nil
}

// Reset removes all data and scripts, and restores the settings.
func (s *Server) Reset(ctx context.Context) error {
	return s.onEachNode(ctx, func(node string, conn *resp.Conn) error {
		if _, err := conn.Must("FLUSHALL"); err != nil {
			return fmt.Errorf("FLUSHALL: %w", err)
		}
		// A server that refuses these has nothing to remove, and a lost connection shows next.
		_, _ = conn.Do("SCRIPT", "FLUSH")
		_, _ = conn.Do("FUNCTION", "FLUSH")
		current, err := settings(conn, "*")
		for name, value := range s.original[node] {
			if now, isListed := current[name]; isListed && now == value {
				continue
			}
			if _, refusal := conn.Must("CONFIG", "SET", name, value); refusal != nil {
				err = errors.Join(err, fmt.Errorf("restoring the setting %s: %w", name, refusal))
			}
		}
		return err
	})
}

// Configure applies a suite's settings. It returns how the server differs from what the suite asks for.
func (s *Server) Configure(ctx context.Context, suite *Suite) (caveats []string, err error) {
	if !s.hasTopologyOf(suite) {
		caveats = append(caveats, "the suite's topology, "+strings.Join(suite.Topologies, " or ")+", was not set up")
	}
	for _, name := range suite.Ignored {
		caveats = append(caveats, "the suite's "+name+" was ignored")
	}
	err = s.onEachNode(ctx, func(node string, conn *resp.Conn) error {
		for _, name := range slices.Sorted(maps.Keys(suite.Settings)) {
			// Some settings are told only to those who ask for them by name.
			before, err := settings(conn, name)
			if err != nil {
				return err
			}
			s.original[node] = lo.Assign(before, s.original[node])
			if len(before) == 0 {
				caveats = append(caveats, "the server lacks the suite's setting "+name)
			} else if reply, err := conn.Do("CONFIG", "SET", name, suite.Settings[name]); err != nil {
				return err
			} else if reply.IsError() && before[name] != suite.Settings[name] {
				caveats = append(caveats, "the server refused the suite's setting "+name)
			}
		}
		return nil
	})
	return lo.Uniq(caveats), err
}

// hasTopologyOf knows a single server and a cluster. It cannot tell threads or replicas.
func (s *Server) hasTopologyOf(suite *Suite) bool {
	return len(suite.Topologies) == 0 || slices.ContainsFunc(suite.Topologies, func(name string) bool {
		if s.Cluster {
			return strings.HasPrefix(name, "oss-cluster")
		}
		return name == "oss-standalone"
	})
}

// SetUp sends a suite's commands and scripts, and then checks the number of keys.
func (s *Server) SetUp(ctx context.Context, suite *Suite) error {
	err := s.Target.SetUp(ctx, suite.Setup, func(i int) string { return fmt.Sprint("set-up command ", i+1) })
	if err != nil {
		return err
	}
	return s.checkKeys(ctx, suite)
}

func (s *Server) checkKeys(ctx context.Context, suite *Suite) (err error) {
	// DBSIZE is quick, but in Kvrocks it is the result of an earlier count.
	for _, count := range []func(*resp.Conn) (int64, error){dbSize, scannedKeys} {
		var keys int64
		if err := s.onEachNode(ctx, func(_ string, conn *resp.Conn) error {
			n, err := count(conn)
			keys += n
			return err
		}); err != nil {
			return err
		}
		if err = suite.Check.check(keys); err == nil {
			return nil
		}
	}
	if preload := suite.Preload; preload != nil && !preload.HasLength() {
		return fmt.Errorf("%w: its preload has no -n, so each client sent the default of %s", err, display.Count(preload.Load.Requests, "request"))
	}
	return err
}

func (want KeyCount) check(keys int64) error {
	switch {
	case want.Exactly != nil && keys != *want.Exactly:
		return fmt.Errorf("its set-up left %s, and it expects %s", display.Count(keys, "key"), display.Number(*want.Exactly))
	case want.AtLeast != nil && keys < *want.AtLeast:
		return fmt.Errorf("its set-up left %s, and it expects at least %s", display.Count(keys, "key"), display.Number(*want.AtLeast))
	}
	return nil
}

func dbSize(conn *resp.Conn) (int64, error) {
	reply, err := conn.Must("DBSIZE")
	return reply.Int, err
}

func scannedKeys(conn *resp.Conn) (n int64, err error) {
	for cursor := "0"; ; {
		var keys []string
		cursor, keys, err = conn.Scan(cursor, "COUNT", "10000")
		if n += int64(len(keys)); err != nil || cursor == "0" {
			return n, err
		}
	}
}
