package admin

import (
	"slices"
	"strings"

	"github.com/respgauge/respgauge/refserver/internal/engine"
)

var clientCommands = engine.Handlers{
	"client|id": func(c *engine.Call) error {
		c.Reply.Int(c.Client.ID)
		return nil
	},
	"client|info": func(c *engine.Call) error {
		listClients(c, c.Client)
		return nil
	},
	"client|list":     clientList,
	"client|getname":  clientGetname,
	"client|setname":  clientSetname,
	"client|setinfo":  clientSetinfo,
	"client|reply":    clientReply,
	"client|no-evict": clientSwitch(engine.NoEvict),
	"client|no-touch": clientSwitch(engine.NoTouch),
	"client|kill":     clientKill,
	"client|unblock":  clientUnblock,
	"client|pause":    clientPause,
	"client|unpause":  clientUnpause,
	"client|help": engine.Help(
		"CACHING (YES|NO): Overrules OPTIN or OPTOUT tracking for the next command.",
		"GETNAME: This connection's name.",
		"GETREDIR: The ID of the connection that gets this one's invalidations.",
		"ID: This connection's ID.",
		"INFO: This connection's line of CLIENT LIST.",
		"KILL (<ip:port> | <filter> <value> ...): Closes connections, by ID, TYPE, USER, ADDR, LADDR, MAXAGE and SKIPME.",
		"LIST [TYPE <type> | ID <id> ...]: A line for each connection.",
		"NO-EVICT (ON|OFF): Exempts this connection from maxmemory-clients.",
		"NO-TOUCH (ON|OFF): Keeps this connection's commands from counting as uses of keys.",
		"PAUSE <milliseconds> [WRITE|ALL]: Holds back commands for a while.",
		"REPLY (ON|OFF|SKIP): Silences all replies, or the next one.",
		"SETINFO (LIB-NAME|LIB-VER) <value>: Records which client library this is.",
		"SETNAME <name>: Names this connection.",
		"TRACKING (ON|OFF) [<option> ...]: Asks to hear when keys that were read change.",
		"TRACKINGINFO: This connection's tracking options.",
		"UNBLOCK <id> [TIMEOUT|ERROR]: Ends another connection's blocking command.",
		"UNPAUSE: Ends a pause.",
	),
}

func listClients(c *engine.Call, clients ...*engine.Client) {
	var text strings.Builder
	for _, client := range clients {
		text.WriteString(client.String() + "\n")
	}
	c.Reply.Verbatim(text.String())
}

func clientList(c *engine.Call) error {
	clients := c.Server.Clients.All()
	switch options := engine.Options(c.Args); {
	case !options.More():
	case len(options) == 2 && options.Flag("TYPE"):
		wanted, err := parseClientType(options.Next())
		if err != nil {
			return err
		}
		clients = slices.DeleteFunc(clients, func(client *engine.Client) bool { return client.Type() != wanted })
	case options.Valued("ID", 1):
		clients = nil
		for _, arg := range options {
			id, err := engine.Int(arg)
			if err != nil {
				return engine.Error("ERR Invalid client ID")
			}
			if client := c.Server.Clients.ByID(id); client != nil {
				clients = append(clients, client)
			}
		}
	default:
		return engine.ErrSyntax
	}
	listClients(c, clients...)
	return nil
}

func parseClientType(arg []byte) (string, error) {
	switch name := strings.ToLower(string(arg)); name {
	case "normal", "master", "slave", "pubsub":
		return name, nil
	case "replica":
		return "slave", nil
	}
	return "", engine.Errorf("Unknown client type '%s'", arg)
}

func clientGetname(c *engine.Call) error {
	c.Reply.BulkOrNull([]byte(c.Client.Name), c.Client.Name != "")
	return nil
}

func clientSetname(c *engine.Call) error {
	return setLabel(c, &c.Client.Name, "Client names", c.Args[0])
}

func clientSetinfo(c *engine.Call) error {
	switch attribute := c.Args[0]; {
	case engine.Is(attribute, "LIB-NAME"):
		return setLabel(c, &c.Client.LibraryName, string(attribute), c.Args[1])
	case engine.Is(attribute, "LIB-VER"):
		return setLabel(c, &c.Client.LibraryVersion, string(attribute), c.Args[1])
	default:
		return engine.Errorf("Unrecognized option '%s'", attribute)
	}
}

func setLabel(c *engine.Call, field *string, what string, arg []byte) error {
	label, err := parseLabel(what, arg)
	if err != nil {
		return err
	}
	*field = label
	c.Reply.OK()
	return nil
}

// clientReply always answers, and leaves it to the dispatcher to keep quiet.
func clientReply(c *engine.Call) error {
	switch mode := c.Args[0]; {
	case engine.Is(mode, "ON"):
		c.Client.Replies = engine.RepliesOn
	case engine.Is(mode, "OFF"):
		c.Client.Replies = engine.RepliesOff
	case !engine.Is(mode, "SKIP"):
		return engine.ErrSyntax
	case c.Client.Replies != engine.RepliesOff:
		c.Client.Replies = engine.RepliesSkipNext
	}
	c.Reply.OK()
	return nil
}

func clientSwitch(flag engine.ClientFlags) engine.Handler {
	return func(c *engine.Call) error {
		on, err := either(c.Args[0], "ON", "OFF", engine.ErrSyntax)
		if err != nil {
			return err
		}
		c.Client.Set(flag, on)
		c.Reply.OK()
		return nil
	}
}

// either reports whether an argument is the first of the two keywords that it may be.
func either(arg []byte, first, second string, otherwise engine.Error) (bool, error) {
	if !engine.Is(arg, first) && !engine.Is(arg, second) {
		return false, otherwise
	}
	return engine.Is(arg, first), nil
}

// clientFilter chooses the clients to kill. An empty field allows any.
type clientFilter struct {
	id, maxAge      int64
	kind, user      string
	addr, localAddr *string
	skipCaller      bool
}

func parseClientFilter(c *engine.Call) (f clientFilter, err error) {
	f.skipCaller = true
	for options := engine.Options(c.Args); options.More() && err == nil; {
		switch {
		case options.Valued("ID", 1):
			f.id, err = engine.IntAtLeast(options.Next(), 1, "ERR client-id should be greater than 0")
		case options.Valued("MAXAGE", 1):
			f.maxAge, err = parseMaxAge(options.Next())
		case options.Valued("TYPE", 1):
			f.kind, err = parseClientType(options.Next())
		case options.Valued("ADDR", 1):
			f.addr = new(string(options.Next()))
		case options.Valued("LADDR", 1):
			f.localAddr = new(string(options.Next()))
		case options.Valued("USER", 1):
			if f.user = string(options.Next()); !c.Server.Users.Knows(f.user) {
				err = engine.Errorf("No such user '%s'", f.user)
			}
		case options.Valued("SKIPME", 1):
			f.skipCaller, err = either(options.Next(), "YES", "NO", engine.ErrSyntax)
		default:
			err = engine.ErrSyntax
		}
	}
	return f, err
}

func parseMaxAge(arg []byte) (int64, error) {
	if _, err := engine.Int(arg); err != nil {
		return 0, engine.Error("ERR maxage is not an integer or out of range")
	}
	return engine.IntAtLeast(arg, 1, "ERR maxage should be greater than 0")
}

func (f clientFilter) kill(c *engine.Call) (killed int) {
	for _, client := range c.Server.Clients.All() {
		spared := f.id != 0 && client.ID != f.id ||
			f.maxAge != 0 && client.Age() < f.maxAge ||
			f.kind != "" && client.Type() != f.kind ||
			f.user != "" && client.User != f.user ||
			f.addr != nil && client.Addr != *f.addr ||
			f.localAddr != nil && client.LocalAddr != *f.localAddr ||
			f.skipCaller && client == c.Client
		if !spared {
			client.Kill()
			killed++
		}
	}
	return killed
}

func clientKill(c *engine.Call) error {
	if len(c.Args) == 1 {
		if (clientFilter{addr: new(string(c.Args[0]))}).kill(c) == 0 {
			return engine.Error("ERR No such client")
		}
		c.Reply.OK()
		return nil
	}
	filter, err := parseClientFilter(c)
	if err != nil {
		return err
	}
	c.Reply.Count(filter.kill(c))
	return nil
}

func clientUnblock(c *engine.Call) (err error) {
	asTimeout := true
	switch len(c.Args) {
	case 1:
	case 2:
		asTimeout, err = either(c.Args[1], "TIMEOUT", "ERROR", "ERR CLIENT UNBLOCK reason should be TIMEOUT or ERROR")
	default:
		err = c.SubcommandError()
	}
	if err != nil {
		return err
	}
	id, err := engine.Int(c.Args[0])
	if err != nil {
		return err
	}
	client := c.Server.Clients.ByID(id)
	switch {
	case client == nil || !client.Interruptible():
		c.Reply.Int(0)
		return nil
	case asTimeout:
		client.Unblock(nil)
	default:
		client.Unblock(func(*engine.Reply) error { return engine.Error("UNBLOCKED client unblocked via CLIENT UNBLOCK") })
	}
	c.Reply.Int(1)
	return nil
}

func clientPause(c *engine.Call) (err error) {
	all := true
	switch len(c.Args) {
	case 1:
	case 2:
		all, err = either(c.Args[1], "ALL", "WRITE", "ERR CLIENT PAUSE mode must be WRITE or ALL")
	default:
		err = c.SubcommandError()
	}
	if err != nil {
		return err
	}
	length, err := c.TimeoutMillis(c.Args[0])
	if err != nil {
		return err
	}
	if length > 0 {
		c.Server.Pause.Begin(length, all)
	}
	c.Reply.OK()
	return nil
}

func clientUnpause(c *engine.Call) error {
	c.Server.Pause.End()
	c.Reply.OK()
	return nil
}
