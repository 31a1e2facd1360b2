// Record writes the matrices' answers from real servers. It takes the file to write,
// and then the builds to ask: Redis from the oldest, then Valkey.
package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/respgauge/respgauge/internal/catalog"
	"github.com/respgauge/respgauge/internal/launch"
	"github.com/respgauge/respgauge/internal/realservers"
	"github.com/respgauge/respgauge/internal/resp"
	"github.com/respgauge/respgauge/suites/internal/matrix"
)

const (
	// patience is how long a build may take over a round before it is said to hang.
	patience = 5 * time.Second
	// mostMemory is what no round may make a build allocate.
	mostMemory = 64 << 20
)

func main() {
	if err := record(os.Args[1], os.Args[2:]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func record(path string, peers []string) error {
	all := expand()
	builds, failures := make([]build, len(peers)), make([]error, len(peers))
	var asking sync.WaitGroup
	for i, peer := range peers {
		asking.Go(func() { failures[i] = builds[i].ask(peer, all) })
	}
	asking.Wait()
	for i, b := range builds {
		if failures[i] != nil {
			return fmt.Errorf("%s: %w", peers[i], failures[i])
		}
		for step, text := range b.answers {
			b.note(step, text)
		}
	}
	return os.WriteFile(path, []byte(matrix.Format(arranged(all))), 0o644) //nolint:gosec // It is source code.
}

// build is a running server.
type build struct {
	server  *launch.Server
	conn    *resp.Conn
	release catalog.Release
	profile catalog.Profile
	// known remembers which lines the build has the command and keywords of.
	known   map[string]bool
	answers map[*matrix.Step]string
}

func (b *build) start(peer string) (err error) {
	// The limit ends a reply that an old build would never stop making.
	b.server, err = realservers.Launch(context.Background(), peer, "--client-output-buffer-limit", "normal", "16mb", "0", "0")
	if err != nil {
		return err
	}
	if b.conn, err = resp.Dial(b.server.Addr(), patience); err != nil {
		return err
	}
	reply, err := b.conn.Must("INFO", "server")
	info := resp.ParseInfo(reply)
	b.release.Product, _, _ = strings.Cut(peer, "-")
	b.release.Version = info[b.release.Product+"_version"]
	for _, b.profile = range catalog.Profiles {
		if oracle := b.profile.Release(); oracle.Product == b.release.Product && !oracle.Precedes(b.release) {
			break
		}
	}
	return err
}

func (b *build) stop() {
	if b.conn != nil {
		_ = b.conn.Close()
	}
	if b.server != nil {
		b.server.Kill()
		_ = b.server.Close() // It only removes the temporary directory.
	}
}

// ask collects a build's answers, and leaves the tables alone.
func (b *build) ask(peer string, all tables) error {
	b.known, b.answers = map[string]bool{}, map[*matrix.Step]string{}
	defer b.stop()
	if err := b.start(peer); err != nil {
		return err
	}
	for _, table := range all {
		for _, round := range table.Rounds {
			err := b.play(round)
			if errors.As(err, new(resp.ServerError)) {
				return fmt.Errorf("before %s: %w", round.Steps[0].Line, err)
			}
			if err != nil {
				fmt.Printf("%s breaks at %s: %v\n", b.release, round.Steps[0].Line, err)
				b.answers[&round.Steps[0]] = matrix.Breaks
				b.stop()
				if err := b.start(peer); err != nil {
					return err
				}
			}
		}
	}
	memory, err := b.conn.Must("INFO", "memory")
	if peak := resp.ParseInfo(memory).Int("used_memory_peak"); peak > mostMemory {
		return fmt.Errorf("a round takes %d bytes", peak)
	}
	return err
}

func (b *build) knows(line string) bool {
	if _, isSeen := b.known[line]; !isSeen {
		b.known[line] = matrix.Knows(b.release, b.profile, request(line))
	}
	return b.known[line]
}

// play returns a ServerError if the build refuses what is given.
func (b *build) play(round matrix.Round) error {
	given, steps := round.For(b.knows)
	if steps == nil {
		return nil
	}
	var wire []byte
	for _, line := range given {
		wire = resp.AppendCommand(wire, request(line)...)
	}
	for _, step := range steps {
		wire = resp.AppendCommand(wire, request(step.Line)...)
	}
	// The DEL shows that the build survives freeing what the round has made.
	if _, err := b.conn.Write(resp.AppendCommand(wire, request("DEL "+matrix.Keys)...)); err != nil {
		return err
	}
	replies := make([]resp.Value, len(given)+len(steps)+1)
	for i := range replies {
		var err error
		if replies[i], err = b.conn.Receive(); err != nil || i < len(given) && replies[i].IsError() {
			return cmp.Or(err, replies[i].Err())
		}
	}
	for i, step := range steps {
		b.answers[step] = matrix.Canonical(strings.SplitN(step.Line, " ", 2), replies[len(given)+i], prefix)
	}
	return nil
}

// note records an answer, unless it follows from those of the builds before.
func (b *build) note(step *matrix.Step, text string) {
	switch {
	case step.Answers == nil:
		step.Answers = []matrix.Answer{{Text: text}}
	case step.Accepted(b.release)[0].Text != text:
		step.Answers = append(step.Answers, matrix.Answer{Since: b.release, Text: text})
	}
}
