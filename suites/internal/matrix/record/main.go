// Record writes the matrices' answers from real servers. It takes the file to write,
// and then the builds to ask: Redis from the oldest, then Valkey.
package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/respgauge/respgauge/internal/catalog"
	"github.com/respgauge/respgauge/internal/launch"
	"github.com/respgauge/respgauge/internal/realservers"
	"github.com/respgauge/respgauge/internal/resp"
	"github.com/respgauge/respgauge/suites/internal/matrix"
)

const (
	// patience is how long a build may take over a round before it is said to hang.
	patience = 2 * time.Second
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
	for _, peer := range peers {
		if err := ask(peer, all); err != nil {
			return fmt.Errorf("%s: %w", peer, err)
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

// ask adds a build's answers to the tables.
func ask(peer string, all tables) error {
	var b build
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
				b.note(&round.Steps[0], matrix.Breaks)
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

// play returns a ServerError if the build refuses what is given.
func (b *build) play(round matrix.Round) error {
	given, steps := round.For(func(line string) bool { return matrix.Knows(b.release, b.profile, request(line)) })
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
		b.note(step, matrix.Canonical(request(step.Line), replies[len(given)+i], prefix))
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

// arranged gives the rounds that break a build a table of their own, since most
// servers are spared them, and joins rounds that can share their keys.
func arranged(all tables) tables {
	var result tables
	for _, table := range all {
		var joined, breaking []matrix.Round
		for _, round := range table.Rounds {
			round.Steps = slices.DeleteFunc(round.Steps, func(step matrix.Step) bool { return step.Answers == nil })
			if len(round.Steps) == 0 {
				continue
			}
			if matrix.HasBreak(round.Steps[0].Answers) {
				breaking = append(breaking, round)
			} else if at := slices.IndexFunc(joined, func(earlier matrix.Round) bool { return canJoin(earlier, round) }); at >= 0 {
				joined[at].Steps = slices.Insert(joined[at].Steps, len(joined[at].Steps)-len(round.Steps)+1, round.Steps[0])
			} else {
				joined = append(joined, round)
			}
		}
		for _, round := range joined {
			result.add(table.Label, table.Command, table.Rule, round)
		}
		for _, round := range breaking {
			result.add(table.Label, table.Command, table.Rule+", where some releases crash or hang", round)
		}
	}
	return result
}

// canJoin reports whether a round's request can follow those of an earlier round: none
// changes anything, the same releases know them, and the readers then say the same.
func canJoin(earlier, round matrix.Round) bool {
	readers := round.Steps[1:]
	return changesNothing(earlier.Steps[0]) && changesNothing(round.Steps[0]) &&
		slices.Equal(earlier.Given, round.Given) && slices.Equal(keywords(earlier), keywords(round)) &&
		len(earlier.Steps) > len(readers) && reflect.DeepEqual(earlier.Steps[len(earlier.Steps)-len(readers):], readers)
}

func changesNothing(step matrix.Step) bool {
	succeeds := func(answer matrix.Answer) bool { return !strings.HasPrefix(answer.Text, "error ") }
	return !catalog.Find(catalog.Redis88, request(step.Line)).Has("write") || !slices.ContainsFunc(step.Answers, succeeds)
}

// keywords returns those of a round's first request.
func keywords(round matrix.Round) []string {
	words := request(strings.ToUpper(round.Steps[0].Line))
	var known []string
	for _, profile := range []catalog.Profile{catalog.Redis88, catalog.Valkey91} {
		known = append(known, catalog.Find(profile, words).Tokens()...)
	}
	return slices.DeleteFunc(words, func(word string) bool { return !slices.Contains(known, word) })
}
