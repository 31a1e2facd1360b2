package workload

import (
	"crypto/sha256"
	"fmt"
	"hash"
	"strings"

	"github.com/respgauge/respgauge/internal/resp"
)

// Content is what a file, a log, a rotation or a long typed line held.
type Content struct {
	// Digest is the same for any two that ask for the same work, however they were saved.
	Digest string
	// Commands counts them by name.
	Commands map[string]int
}

// inventory makes a Content.
type inventory struct {
	hash     hash.Hash
	commands map[string]int
	scratch  []byte
}

func newInventory() *inventory {
	return &inventory{hash: sha256.New(), commands: map[string]int{}}
}

// note adds something other than a command that bears on the work.
func (i *inventory) note(facts ...string) {
	i.scratch = resp.AppendCommand(i.scratch[:0], facts...)
	i.hash.Write(i.scratch)
}

func (i *inventory) command(words []string) {
	name := strings.ToUpper(words[0])
	i.commands[name]++
	i.note(name)
	i.note(words[1:]...)
}

func (i *inventory) content() Content {
	// Eight bytes tell any two apart that were not made to agree.
	return Content{Digest: fmt.Sprintf("%.8x", i.hash.Sum(nil)), Commands: i.commands}
}
