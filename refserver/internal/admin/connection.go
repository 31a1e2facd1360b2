package admin

import (
	"github.com/respgauge/respgauge/refserver/internal/engine"
)

var connectionCommands = engine.Handlers{
	"ping": ping,
	"echo": func(c *engine.Call) error {
		c.Reply.Bulk(c.Args[0])
		return nil
	},
	"auth":  auth,
	"hello": hello,
	"reset": reset,
	"quit":  quit,
}

func ping(c *engine.Call) error {
	var message []byte
	if len(c.Args) > 0 {
		message = c.Args[0]
	}
	switch {
	case len(c.Args) > 1:
		return c.ArityError()
	case c.Client.Subscribed() && !c.Reply.RESP3():
		c.Reply.Texts("pong", string(message))
		return nil
	case len(c.Args) == 0:
		c.Reply.Status("PONG")
		return nil
	}
	c.Reply.Bulk(message)
	return nil
}

func auth(c *engine.Call) error {
	user := engine.DefaultUser
	switch {
	case len(c.Args) > 2:
		return engine.ErrSyntax
	case len(c.Args) == 2:
		user = string(c.Args[0])
	case !c.Server.Users.Required():
		return engine.Error("ERR AUTH <password> called without any password configured for the default user." +
			" Are you sure your configuration is correct?")
	}
	if err := c.Login(user, c.Args[len(c.Args)-1]); err != nil {
		return err
	}
	c.Reply.OK()
	return nil
}

type greeting struct {
	protocol int
	name     string
	login    [][]byte // a user and a password, if any
}

func parseGreeting(c *engine.Call) (g greeting, err error) {
	g = greeting{protocol: c.Client.Protocol(), name: c.Client.Name}
	options := engine.Options(c.Args)
	if options.More() {
		version, err := engine.Int(options.Next())
		if err != nil {
			return g, engine.Error("ERR Protocol version is not an integer or out of range")
		}
		if version != 2 && version != 3 {
			return g, engine.Error("NOPROTO unsupported protocol version")
		}
		g.protocol = int(version)
	}
	for options.More() && err == nil {
		switch {
		case options.Valued("AUTH", 2):
			g.login = [][]byte{options.Next(), options.Next()}
		case options.Valued("SETNAME", 1):
			g.name, err = parseLabel("Client names", options.Next())
		default:
			err = engine.Errorf("Syntax error in HELLO option '%s'", options.Next())
		}
	}
	return g, err
}

// parseLabel accepts what can stand as one word in CLIENT LIST.
func parseLabel(what string, arg []byte) (string, error) {
	for _, b := range arg {
		if b <= ' ' || b > '~' {
			return "", engine.Errorf("%s cannot contain spaces, newlines or special characters.", what)
		}
	}
	return string(arg), nil
}

func hello(c *engine.Call) error {
	g, err := parseGreeting(c)
	if err == nil && g.login != nil {
		err = c.Login(string(g.login[0]), g.login[1])
	}
	if err != nil {
		return err
	}
	if c.Client.NeedsAuth() {
		return engine.Error("NOAUTH HELLO must be called with the client already authenticated, otherwise the" +
			" HELLO <proto> AUTH <user> <pass> option can be used to authenticate the client and select" +
			" the RESP protocol version at the same time")
	}
	c.Client.Name = g.name
	c.Client.SetProtocol(g.protocol)

	role := "master"
	if c.Server.Replica {
		role = "replica"
	}
	facts := c.Reply.OpenMap()
	facts.Field("server").Text("redis")
	facts.Field("version").Text(engine.Version)
	facts.Field("proto").Count(g.protocol)
	facts.Field("id").Int(c.Client.ID)
	facts.Field("mode").Text(string(c.Server.Mode))
	if c.Server.Mode != engine.Sentinel {
		facts.Field("role").Text(role)
	}
	c.Server.Modules.List(facts.Field("modules"))
	facts.Close()
	return nil
}

func reset(c *engine.Call) error {
	if c.Client.Is(engine.Replica | engine.Primary) {
		return engine.Error("ERR can only reset normal client connections")
	}
	c.Client.Reset()
	c.Reply.Status("RESET")
	return nil
}

func quit(c *engine.Call) error {
	c.Client.Quit()
	c.Reply.OK()
	return nil
}
