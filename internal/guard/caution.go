package guard

import (
	"bytes"
	"slices"
	"sync"

	"github.com/respgauge/respgauge/internal/catalog"
	"github.com/respgauge/respgauge/internal/resp"
)

// NotOrdinary is the Reason of a RefusedError for what only an empty or
// disposable server is sent.
const NotOrdinary = "has extreme or malformed arguments"

// caution is the part of the allowlist that keeps a server with the user's keys
// alive. It admits ordinary requests only. A nil caution admits all.
type caution struct {
	profiles []catalog.Profile
	// notCounters are the keys that may hold something other than a HyperLogLog.
	notCounters sync.Map
}

// CheckOrdinary returns the *RefusedError that a guarded connection gives for an
// extreme or malformed request, or nil. Loads are spared it, since users write them.
func (g *Guard) CheckOrdinary(request ...string) error {
	return g.caution.check(g.find(request), request)
}

func (c *caution) check(command *catalog.Command, request []string) error {
	if c == nil || command == nil {
		return nil
	}
	inProfile := func(profile catalog.Profile) bool { return isOrdinary(catalog.Find(profile, request), request) }
	if !slices.ContainsFunc(c.profiles, inProfile) || c.misreads(command, request) {
		return &RefusedError{Command: catalog.Spell(command.Name), Reason: NotOrdinary}
	}
	return nil
}

// misreads reports whether a request has the server decode a HyperLogLog from what
// other commands wrote. Redis trusts those bytes, and PFMERGE into a list kills Kvrocks.
func (c *caution) misreads(command *catalog.Command, request []string) bool {
	return command.Group == "hyperloglog" && slices.ContainsFunc(catalog.Keys(command, request), func(key catalog.Key) bool {
		_, found := c.notCounters.Load(request[key.Position])
		return found
	})
}

// admit is check for a request that is about to be sent.
func (c *caution) admit(command *catalog.Command, request []string) error {
	if err := c.check(command, request); c == nil || command == nil || err != nil {
		return err
	}
	storesValues := command.Group != "generic" || len(command.KeySpecs) > 1
	if command.Has("write") && storesValues && command.Group != "hyperloglog" {
		for _, key := range catalog.Keys(command, request) {
			c.notCounters.Store(request[key.Position], true)
		}
	}
	return nil
}

// checkFraming refuses whole requests that are not framed as client libraries do it:
// as arrays of bulk strings, with nothing between them. An empty array kills miniredis.
func (c *caution) checkFraming(wire []byte) error {
	if c == nil {
		return nil
	}
	var (
		requests resp.Requests
		usual    []byte
	)
	requests.Feed(wire)
	for words, _ := requests.Next(); words != nil; words, _ = requests.Next() {
		usual = resp.AppendCommand(usual, words...)
	}
	if !bytes.Equal(wire, usual) {
		return &RefusedError{Command: "a request", Reason: NotOrdinary}
	}
	return nil
}
