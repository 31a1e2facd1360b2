package acl

import (
	"slices"
	"strings"
	"time"

	"github.com/respgauge/respgauge/refserver/internal/engine"
)

const (
	// A denial is counted with a like one among the latest, if that is recent.
	groupedEntries = 10
	groupingTime   = time.Minute
	// longestName bounds what a client that has not logged in can make the log hold.
	longestName = 4096
)

// denialLog is ACL LOG.
type denialLog struct {
	entries []*logEntry // the latest last
	nextID  int64
	totals  [reasons]int64
}

type logEntry struct {
	incident
	id, count        int64
	created, updated int64
	client           string
}

// incident is what makes denials alike.
type incident struct {
	reason                    reason
	context, object, username string
}

// Report implements engine.Reporter.
func (d *Users) Report(info *engine.Info) {
	if info.Section == "Stats" {
		for r, name := range [reasons]string{"auth", "cmd", "key", "channel", "tls_cert"} {
			info.Int("acl_access_denied_"+name, d.log.totals[r])
		}
	}
}

// ResetStats implements engine.Reporter.
func (d *Users) ResetStats() { clear(d.log.totals[:]) }

func (l *denialLog) record(c *engine.Call, username string, d *denial) {
	l.totals[d.reason]++
	what := incident{d.reason, contextOf(c, d), clip(d.object), clip(username)}
	recent := max(len(l.entries)-groupedEntries, 0)
	like := slices.IndexFunc(l.entries[recent:], func(e *logEntry) bool {
		return e.incident == what && c.Now()-e.updated <= groupingTime.Milliseconds()
	})
	entry := &logEntry{incident: what, id: l.nextID, created: c.Now()}
	if like >= 0 {
		entry = l.entries[recent+like]
		l.entries = slices.Delete(l.entries, recent+like, recent+like+1)
	} else {
		l.nextID++
	}
	entry.count++
	entry.updated, entry.client = c.Now(), c.Client.Principal().String()
	l.entries = append(l.entries, entry)
	l.entries = l.entries[max(int64(len(l.entries))-c.Server.Config.ACLLogMaxLen, 0):]
}

// clip copies, so that the rest of a long name can be freed.
func clip(name string) string {
	return strings.Clone(name[:min(len(name), longestName)])
}

func contextOf(c *engine.Call, d *denial) string {
	switch {
	case c.Client.Is(engine.Script):
		return "lua"
	case c.Client.Local():
		return "module"
	// A login is judged by its handler, where InExec says nothing.
	case c.Client.InTransaction() || c.InExec() && d.reason != deniedLogin:
		return "multi"
	}
	return "toplevel"
}

func (d *Users) aclLog(c *engine.Call) error {
	l, count := &d.log, int64(10)
	switch {
	case len(c.Args) > 1:
		return c.SubcommandError()
	case len(c.Args) == 1 && engine.Is(c.Args[0], "RESET"):
		l.entries = nil
		c.Reply.OK()
		return nil
	case len(c.Args) == 1:
		var err error
		if count, err = engine.Int(c.Args[0]); err != nil {
			return err
		}
	}
	shown := int(min(max(count, 0), int64(len(l.entries))))
	c.Reply.Array(shown)
	for _, e := range slices.Backward(l.entries[len(l.entries)-shown:]) {
		c.Reply.Map(10)
		c.Reply.Field("count").Int(e.count)
		c.Reply.Field("reason").Text(e.reason.String())
		c.Reply.Field("context").Text(e.context)
		c.Reply.Field("object").Text(e.object)
		c.Reply.Field("username").Text(e.username)
		c.Reply.Field("age-seconds").Double(float64(c.Now()-e.updated) / 1000)
		c.Reply.Field("client-info").Text(e.client)
		c.Reply.Field("entry-id").Int(e.id)
		c.Reply.Field("timestamp-created").Int(e.created)
		c.Reply.Field("timestamp-last-updated").Int(e.updated)
	}
	return nil
}
