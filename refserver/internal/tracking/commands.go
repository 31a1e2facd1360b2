package tracking

import (
	"cmp"
	"strings"

	"github.com/respgauge/respgauge/refserver/internal/engine"
)

// Handlers returns the part's commands.
func (t *Tracker) Handlers() engine.Handlers {
	return engine.Handlers{
		"client|tracking": t.clientTracking,
		"client|caching":  t.clientCaching,
		"client|getredir": func(c *engine.Call) error {
			c.Reply.Int(redirection(c.Client))
			return nil
		},
		"client|trackinginfo": t.clientTrackingInfo,
	}
}

func (t *Tracker) clientTracking(c *engine.Call) error {
	wanted, redirect, err := parseMode(c)
	switch {
	case err != nil:
		return err
	case engine.Is(c.Args[0], "OFF"):
		t.ResetClient(c.Client)
		c.Reply.OK()
		return nil
	case !engine.Is(c.Args[0], "ON"):
		return engine.ErrSyntax
	}
	current := t.modes[c.Client]
	if err := wanted.mayFollow(current); err != nil {
		return err
	}
	added := wanted.prefixes
	wanted.prefixes = cmp.Or(current, &mode{}).prefixes
	if err := checkOverlap(wanted.prefixes, added); err != nil {
		return err
	}
	if wanted.broadcast && len(added) == 0 {
		added = []string{""}
	}
	t.start(c.Client, wanted, added)
	c.Client.Redirect = redirect
	c.Reply.OK()
	return nil
}

func parseMode(c *engine.Call) (m *mode, redirect int64, err error) {
	m = &mode{}
	for options := engine.Options(c.Args[1:]); options.More() && err == nil; {
		switch {
		case options.Flag("BCAST"):
			m.broadcast = true
		case options.Flag("OPTIN"):
			m.optIn = true
		case options.Flag("OPTOUT"):
			m.optOut = true
		case options.Flag("NOLOOP"):
			m.noLoop = true
		case options.Valued("PREFIX", 1):
			m.prefixes = append(m.prefixes, string(options.Next()))
		case !options.Valued("REDIRECT", 1):
			err = engine.ErrSyntax
		case redirect != 0:
			err = engine.Error("ERR A client can only redirect to a single other client")
		default:
			redirect, err = engine.Int(options.Next())
			if err == nil && c.Server.Clients.ByID(redirect) == nil {
				err = engine.Error("ERR The client ID you want redirect to does not exist")
			}
		}
	}
	return m, redirect, err
}

// mayFollow checks a mode in itself, and against the current one, which may be nil.
func (m *mode) mayFollow(current *mode) error {
	const remedy = "before disabling tracking for this client, and then re-enabling it with a different mode."
	switch {
	case !m.broadcast && len(m.prefixes) > 0:
		return engine.Error("ERR PREFIX option requires BCAST mode to be enabled")
	case current != nil && current.broadcast != m.broadcast:
		return engine.Error("ERR You can't switch BCAST mode on/off " + remedy)
	case m.broadcast && (m.optIn || m.optOut):
		return engine.Error("ERR OPTIN and OPTOUT are not compatible with BCAST")
	case m.optIn && m.optOut:
		return engine.Error("ERR You can't specify both OPTIN mode and OPTOUT mode")
	case current != nil && (m.optIn && current.optOut || m.optOut && current.optIn):
		return engine.Error("ERR You can't switch OPTIN/OPTOUT mode " + remedy)
	}
	return nil
}

func checkOverlap(existing, added []string) error {
	against := func(prefix, which string, others []string) error {
		for _, other := range others {
			if strings.HasPrefix(prefix, other) || strings.HasPrefix(other, prefix) {
				return engine.Errorf("Prefix '%s' overlaps with %s prefix '%s'. "+
					"Prefixes for a single client must not overlap.", prefix, which, other)
			}
		}
		return nil
	}
	for i, prefix := range added {
		err := cmp.Or(against(prefix, "an existing", existing), against(prefix, "another provided", added[i+1:]))
		if err != nil {
			return err
		}
	}
	return nil
}

// clientCaching makes the next command an exception to OPTIN or OPTOUT.
func (t *Tracker) clientCaching(c *engine.Call) error {
	yes, no := engine.Is(c.Args[0], "YES"), engine.Is(c.Args[0], "NO")
	switch m := t.modes[c.Client]; {
	case m == nil:
		return engine.Error("ERR CLIENT CACHING can be called only when the client is in tracking mode " +
			"with OPTIN or OPTOUT mode enabled")
	case yes && !m.optIn:
		return engine.Error("ERR CLIENT CACHING YES is only valid when tracking is enabled in OPTIN mode.")
	case no && !m.optOut:
		return engine.Error("ERR CLIENT CACHING NO is only valid when tracking is enabled in OPTOUT mode.")
	case !yes && !no:
		return engine.ErrSyntax
	}
	t.excepted[c.Client] = true
	c.Reply.OK()
	return nil
}

func redirection(client *engine.Client) int64 {
	if !client.Is(engine.Tracking) {
		return -1
	}
	return client.Redirect
}

func (t *Tracker) clientTrackingInfo(c *engine.Call) error {
	m, excepted := cmp.Or(t.modes[c.Client], &mode{}), t.excepted[c.Client]
	var flags []string
	add := func(flag string, applies bool) {
		if applies {
			flags = append(flags, flag)
		}
	}
	add("on", c.Client.Is(engine.Tracking))
	add("off", !c.Client.Is(engine.Tracking))
	add("bcast", m.broadcast)
	add("optin", m.optIn)
	add("caching-yes", m.optIn && excepted)
	add("optout", m.optOut)
	add("caching-no", m.optOut && excepted)
	add("noloop", m.noLoop)
	add("broken_redirect", c.Client.Is(engine.TrackingBroken))

	c.Reply.Map(3)
	c.Reply.Field("flags").TextSet(flags...)
	c.Reply.Field("redirect").Int(redirection(c.Client))
	c.Reply.Field("prefixes").Texts(m.prefixes...)
	return nil
}
