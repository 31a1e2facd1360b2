// Package acl owns users: their passwords, what they may do, and the log of
// what they were denied.
package acl

import (
	"cmp"
	"maps"
	"slices"

	"github.com/respgauge/respgauge/internal/catalog"
	"github.com/respgauge/respgauge/refserver/internal/engine"
	"github.com/respgauge/respgauge/refserver/internal/pubsub"
)

// directory is one server's users, and its engine.Authenticator.
type directory struct {
	server *engine.Server
	users  map[string]*user
	// standard is users[engine.DefaultUser], which most commands ask for.
	standard *user
	log      denialLog
}

var part = engine.NewPart(func(s *engine.Server) *directory {
	d := &directory{server: s}
	d.adopt(map[string]*user{})
	s.Auth = d
	s.Config.OnChange(func() error {
		d.applyRequirepass(d.standard)
		return nil
	}, "requirepass")
	s.Hooks.Starting = append(s.Hooks.Starting, d.loadAtStart)
	s.Hooks.Gates[engine.AccessStage] = append(s.Hooks.Gates[engine.AccessStage], d.gate)
	d.log.attach(s)
	return d
})

// nobody stands in for a deleted user, whose client may still be running a transaction.
var nobody = grammar{}.newUser()

func (d *directory) user(name string) *user {
	if name == engine.DefaultUser {
		return d.standard
	}
	return cmp.Or(d.users[name], nobody)
}

func (d *directory) names() []string {
	return slices.Sorted(maps.Keys(d.users))
}

func (d *directory) grammar() grammar {
	return grammar{
		allChannels: d.server.Config.ACLPubSubDefault == "allchannels",
		// Rules know a renamed command by its first name.
		command: func(name string) *catalog.Command {
			if added := d.server.Command(name); added != nil && added.Name == name {
				return added.Command
			}
			return catalog.For(catalog.Redis72).Lookup(name)
		},
	}
}

// adopt replaces the users. If they lack the default one, it may do everything
// once it has given requirepass.
func (d *directory) adopt(users map[string]*user) {
	if users[engine.DefaultUser] == nil {
		everything := selector{allCommands: true, allKeys: true, allChannels: true}
		users[engine.DefaultUser] = &user{enabled: true, selectors: []selector{everything}}
		d.applyRequirepass(users[engine.DefaultUser])
	}
	d.users, d.standard = users, users[engine.DefaultUser]
}

func (d *directory) applyRequirepass(u *user) {
	u.noPassword, u.hashes = true, nil
	if password := d.server.Config.RequirePass; password != "" {
		u.addHash(hashOf([]byte(password)))
	}
}

// Required is part of engine.Authenticator.
func (d *directory) Required() bool {
	return !d.standard.enabled || !d.standard.noPassword
}

// Knows is part of engine.Authenticator.
func (d *directory) Knows(username string) bool {
	return d.users[username] != nil
}

// Check is part of engine.Authenticator.
func (d *directory) Check(c *engine.Call, username string, password []byte) error {
	if d.user(username).accepts(password) {
		return nil
	}
	d.log.record(c, username, &denial{reason: deniedLogin, object: string(c.Request[0])})
	return engine.ErrWrongPassword
}

// userOf returns nil for the server's own clients and its primary, which no rule binds.
func (d *directory) userOf(client *engine.Client) *user {
	if client.Local() || client.Is(engine.Primary) {
		return nil
	}
	return d.user(client.User)
}

func (d *directory) gate(c *engine.Call) error {
	client := c.Client.Principal()
	u := d.userOf(client)
	if u == nil || u.selectors[0].unrestricted() {
		return nil
	}
	if denied := u.check(c.Command, c.Request); denied != nil {
		d.log.record(c, client.User, denied)
		if c.InExec() {
			return denied.replyInExec()
		}
		return denied.reply(client.User)
	}
	return nil
}

// ReadsAllKeys is asked by SORT, whose patterns can lead to any key.
func (d *directory) ReadsAllKeys(c *engine.Call) bool {
	u := d.userOf(c.Client.Principal())
	return u == nil || slices.ContainsFunc(u.selectors, func(s selector) bool {
		return s.readsEveryKey() && s.check(c.Command, c.Request) == nil
	})
}

// Allows reports whether a client may send a request. It logs nothing.
func Allows(s *engine.Server, client *engine.Client, command *engine.Command, request [][]byte) bool {
	u := part.Of(s).userOf(client)
	return u == nil || u.check(command, request) == nil
}

// disconnect ends the connections of the users for whom it is due.
func (d *directory) disconnect(due func(*engine.Client) bool) {
	for _, client := range d.server.Clients() {
		if d.userOf(client) != nil && due(client) {
			client.Kill()
		}
	}
}

// overhears reports whether a client has a subscription that its user no longer may.
func (d *directory) overhears(client *engine.Client) bool {
	for _, kind := range []pubsub.Kind{pubsub.Channel, pubsub.Pattern, pubsub.Shard} {
		for name := range pubsub.Part.Of(d.server).Subscriptions(client, kind) {
			allows := func(s selector) bool { return s.allowsChannel(name, kind == pubsub.Pattern) }
			if !slices.ContainsFunc(d.user(client.User).selectors, allows) {
				return true
			}
		}
	}
	return false
}
