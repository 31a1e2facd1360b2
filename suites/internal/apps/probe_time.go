package apps

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/respgauge/respgauge/internal/catalog"
	"github.com/respgauge/respgauge/internal/resp"
	"github.com/respgauge/respgauge/internal/target"
)

// This file has the probes that wait. Specs look at the very moment of a wake-up or an
// expiry, which is a rare case. These look once the server has had time.

const (
	// blockingTime is ample for a request to reach the server. If it has not, the probe only proves less.
	blockingTime = 50 * time.Millisecond
	// expiryTime is ample for a key that has a second to live, also where times are rounded up to seconds.
	expiryTime = 3 * time.Second
)

// wakes finds whether two waiters each get what another client writes to their key, and take it from there.
func (p *prober) wakes(waiter, feeder Form) finding {
	return p.once(waiter.String()+" after "+feeder.String(), func(prefix string) finding {
		command, name := lookup(waiter.Command), spell(waiter.Command)
		wait := withoutLimit(command, sampleOf(command, waiter, prefix))
		key := wait[catalog.Keys(command, wait)[0].Position]
		// Every reader of a stream gets its one entry, which stays.
		pops := command.Group != "stream"
		feeds := [][]string{feeding(feeder, key, 1)}
		if pops {
			feeds = append(feeds, feeding(feeder, key, 2))
		}
		x := exchange{requests: slices.Concat([][]string{wait, wait}, feeds)}
		defer p.removeKeys(x.requests...)
		if x.reply, x.err = p.feedWaiters(wait, feeds); x.hasFailed() || x.reply.IsNull() {
			return p.blame(x, waiter.Command, name+" is not woken by another client's "+spell(feeder.Command), "what was written")
		}
		if left := p.send([]string{"EXISTS", key}); pops && left.reply.Int > 0 {
			left.requests = slices.Concat(x.requests, left.requests)
			return p.blame(left, waiter.Command, name+" leaves in place what it is woken by", "integer 0")
		}
		return finding{works: true}
	})
}

// withoutLimit makes a sample wait for ever, and in a stream for the first entry.
func withoutLimit(command *catalog.Command, wait []string) []string {
	switch block := slices.Index(wait, "BLOCK"); {
	case block >= 0:
		wait[block+1], wait[len(wait)-1] = "0", "0"
	case strings.HasSuffix(command.Name, "mpop"):
		wait[1] = "0"
	default:
		wait[len(wait)-1] = "0"
	}
	return wait
}

// feeding returns the request that adds the nth element to a key.
func feeding(feeder Form, key string, n int) []string {
	feed := sampleOf(lookup(feeder.Command), feeder, "")
	feed[1], feed[len(feed)-1] = key, strconv.Itoa(n)
	return feed
}

// feedWaiters returns the first reply to a waiter that is no element, or else the last.
func (p *prober) feedWaiters(wait []string, feeds [][]string) (resp.Value, error) {
	var conns [3]*resp.Conn
	for i := range conns {
		conn, err := p.server.Dial(p.ctx, target.Link{})
		if err != nil {
			return resp.Value{}, errUnsent
		}
		defer conn.Close()
		conns[i] = conn
	}
	first, second, feeder := conns[0], conns[1], conns[2]
	if first.Send(wait...) != nil || second.Send(wait...) != nil {
		return resp.Value{}, errUnsent
	}
	for _, feed := range feeds {
		time.Sleep(blockingTime)
		if _, err := feeder.Must(feed...); err != nil {
			return resp.Value{}, errUnsent
		}
	}
	if reply, err := first.Receive(); err != nil || reply.IsError() || reply.IsNull() {
		return reply, err
	}
	return second.Receive()
}

// expires finds whether a key is gone well after its time.
func (p *prober) expires() finding {
	return p.once(expiredKey, func(prefix string) finding {
		set, get := []string{"SET", prefix + "key", "v", "EX", "1"}, []string{"GET", prefix + "key"}
		conn, err := p.server.Dial(p.ctx, target.Link{})
		if err != nil {
			return finding{}
		}
		defer conn.Close()
		if _, err := conn.Must(set...); err != nil {
			return finding{}
		}
		defer p.removeKeys(set)
		x := exchange{requests: [][]string{set, get}}
		for end := time.Now().Add(expiryTime); time.Now().Before(end); time.Sleep(blockingTime) {
			if x.reply, x.err = conn.Do(get...); x.hasFailed() || x.reply.IsNull() {
				return finding{works: !x.hasFailed()}
			}
		}
		return p.blame(x, expiredKey, "keys do not expire", "null after "+expiryTime.String())
	})
}
