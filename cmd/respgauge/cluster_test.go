package main

import (
	"bufio"
	"context"
	"io"
	"net"
	"strings"
	"sync"
	"testing"
)

// startCluster runs `respgauge cluster`, and returns the lines that list its nodes.
func startCluster(t *testing.T, nodes int, args ...string) (listed [][]string, stop func() int) {
	t.Helper()
	ctx, interrupt := context.WithCancel(t.Context())
	output, stdout := io.Pipe()
	var stderr strings.Builder
	status := make(chan int, 1)
	go func() {
		defer stdout.Close()
		status <- execute(ctx, append([]string{"cluster"}, args...), strings.NewReader(""), stdout, &stderr)
	}()
	stop = sync.OnceValue(func() int {
		interrupt()
		_, _ = io.Copy(io.Discard, output)
		return <-status
	})
	t.Cleanup(func() { stop() })
	for lines := bufio.NewScanner(output); len(listed) < nodes; {
		if !lines.Scan() {
			t.Fatalf("status %d: %s", stop(), stderr.String())
		}
		listed = append(listed, strings.Fields(lines.Text()))
	}
	return listed, stop
}

func TestCheckTakesEachPrimaryOfALocalCluster(t *testing.T) {
	nodes, stop := startCluster(t, 2, "--shards", "2", "--replicas", "0", "--", "--maxmemory", "1gb")
	first := nodes[0][0]
	if got := strings.Join(nodes[1][1:], " "); got != "primary slots 8192-16383" {
		t.Errorf("the second node is %s", got)
	}
	for _, key := range []string{"a", "b", "c"} {
		respgauge(t, "cli", "-u", "redis://"+first, "SET", key, "v")
	}
	keys := map[string]int64{}
	for _, check := range respgauge(t, "check", "--format", "json", first).document(t).Checks {
		_, node, _ := strings.Cut(check.Source, ", primary ")
		keys[node] = check.Keys
	}
	if len(keys) != 2 || keys[first] != 2 || keys[nodes[1][0]] != 1 {
		t.Errorf("checked %v", keys)
	}
	if status := stop(); status != 0 {
		t.Errorf("Ctrl-C gave the status %d", status)
	}
	if conn, err := net.Dial("tcp", first); err == nil {
		conn.Close()
		t.Error("a node outlived the command")
	}
}

func TestClusterRefusesWhatItCannotBuild(t *testing.T) {
	respgauge(t, "cluster", "--shards", "0").wantRefusal(t, "--shards must be 1 or more")
	respgauge(t, "cluster", "--port", "60000").wantRefusal(t, "--port must be")
	respgauge(t, "cluster", "ref", "ref").wantRefusal(t, "one target")
}
