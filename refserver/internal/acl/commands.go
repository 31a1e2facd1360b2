package acl

import (
	"slices"
	"strings"

	"github.com/respgauge/respgauge/refserver/internal/engine"
)

// Handlers returns the part's commands.
func (d *Users) Handlers() engine.Handlers {
	return engine.Handlers{
		"acl|setuser": d.aclSetUser,
		"acl|getuser": d.aclGetUser,
		"acl|deluser": d.aclDelUser,
		"acl|users": func(c *engine.Call) error {
			c.Reply.Texts(d.names()...)
			return nil
		},
		"acl|list": func(c *engine.Call) error {
			c.Reply.Texts(d.lines()...)
			return nil
		},
		"acl|whoami": func(c *engine.Call) error {
			c.Reply.Text(c.Client.User)
			return nil
		},
		"acl|cat":     aclCat,
		"acl|dryrun":  d.aclDryRun,
		"acl|genpass": aclGenPass,
		"acl|log":     d.aclLog,
		"acl|load":    d.aclLoad,
		"acl|save":    d.aclSave,
		"acl|help": engine.Help(
			"CAT [<category>]: List the categories, or the commands in one.",
			"DELUSER <username> [<username> ...]: Remove users and close their connections.",
			"DRYRUN <username> <command> [<arg> ...]: Say whether a user could send a command.",
			"GENPASS [<bits>]: Make a random password, of 256 bits by default.",
			"GETUSER <username>: Show a user's flags, password hashes and permissions.",
			"LIST: Show every user as a line of an ACL file.",
			"LOAD: Replace all users with those in the ACL file.",
			"LOG [<count> | RESET]: Show or clear the latest denials.",
			"SAVE: Write all users to the ACL file.",
			"SETUSER <username> [<rule> ...]: Create or change a user.",
			"USERS: List the usernames.",
			"WHOAMI: Name this connection's user.",
		),
	}
}

func checkName(name string) error {
	if name == "" || strings.ContainsFunc(name, isSeparator) {
		return ruleError("Usernames can't contain spaces or null characters")
	}
	return nil
}

// aclSetUser applies every rule or none.
func (d *Users) aclSetUser(c *engine.Call) error {
	name := string(c.Args[0])
	if err := checkName(name); err != nil {
		return err
	}
	rules, err := joinSelectors(engine.Words(c.Args[1:]))
	if err != nil {
		return err
	}
	g := d.grammar()
	u, existing := g.newUser(), d.users[name]
	if existing != nil {
		u = existing.clone()
	}
	for _, rule := range rules {
		if err := g.apply(u, rule); err != nil {
			return engine.Errorf("Error in ACL SETUSER modifier '%s': %v", rule, err)
		}
	}
	d.users[name] = u
	d.adopt(d.users)
	if existing != nil {
		d.disconnect(func(client *engine.Client) bool { return client.User == name && d.overhears(client) })
	}
	c.Reply.OK()
	return nil
}

func (d *Users) aclGetUser(c *engine.Call) error {
	u := d.users[string(c.Args[0])]
	if u == nil {
		c.Reply.Null()
		return nil
	}
	c.Reply.Map(6)
	c.Reply.Field("flags").TextSet(u.flags()...)
	c.Reply.Field("passwords").Texts(u.hashes...)
	u.selectors[0].writeFields(c.Reply)
	c.Reply.Field("selectors").Array(len(u.selectors) - 1)
	for _, s := range u.selectors[1:] {
		c.Reply.Map(3)
		s.writeFields(c.Reply)
	}
	return nil
}

func (s *selector) writeFields(out *engine.Reply) {
	out.Field("commands").Text(strings.Join(s.commandRules(), " "))
	out.Field("keys").Text(strings.Join(s.keyRules(), " "))
	out.Field("channels").Text(strings.Join(s.channelRules(), " "))
}

func (d *Users) aclDelUser(c *engine.Call) error {
	if slices.ContainsFunc(c.Args, func(name []byte) bool { return string(name) == engine.DefaultUser }) {
		return engine.Error("ERR The 'default' user cannot be removed")
	}
	before := len(d.users)
	for _, name := range c.Args {
		delete(d.users, string(name))
	}
	d.disconnect(func(client *engine.Client) bool { return d.users[client.User] == nil })
	c.Reply.Count(before - len(d.users))
	return nil
}

func aclCat(c *engine.Call) error {
	if len(c.Args) > 1 {
		return c.SubcommandError()
	}
	if len(c.Args) == 0 {
		c.Reply.Texts(categories...)
		return nil
	}
	category := strings.ToLower(string(c.Args[0]))
	if !slices.Contains(categories, category) {
		return engine.Errorf("Unknown category '%.128s'", c.Args[0])
	}
	var names []string
	for _, command := range c.Server.Commands.All() {
		if slices.Contains(command.Categories, "@"+category) {
			names = append(names, command.Name)
		}
	}
	c.Reply.Texts(names...)
	return nil
}

func (d *Users) aclDryRun(c *engine.Call) error {
	name, request := string(c.Args[0]), c.Args[1:]
	u := d.users[name]
	if u == nil {
		return engine.Errorf("User '%s' not found", name)
	}
	command, err := c.Server.Commands.Resolve(request)
	if command == nil {
		return engine.Errorf("Command '%s' not found", request[0])
	}
	if err != nil {
		return err
	}
	if denied := u.check(command, request); denied != nil {
		c.Reply.Text(denied.explain(name))
	} else {
		c.Reply.OK()
	}
	return nil
}

func aclGenPass(c *engine.Call) (err error) {
	const mostBits = 4096
	bits := int64(256)
	if len(c.Args) > 1 {
		return c.SubcommandError()
	}
	if len(c.Args) == 1 {
		if bits, err = engine.Int(c.Args[0]); err != nil {
			return err
		}
	}
	if bits < 1 || bits > mostBits {
		return engine.Errorf("ACL GENPASS argument must be the number of bits for the output password, "+
			"a positive number up to %d", mostBits)
	}
	password, digits := "", int(bits+3)/4
	for len(password) < digits {
		password += c.Server.NewID() // Its generator is a cryptographic one.
	}
	c.Reply.Text(password[:digits])
	return nil
}
