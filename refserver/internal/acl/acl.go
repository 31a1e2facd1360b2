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

// Users are one server's users.
type Users struct {
	engine.Idle
	server *engine.Server
	hub    *pubsub.Hub
	users  map[string]*user
	// standard is users[engine.DefaultUser], which most commands ask for.
	standard *user
	log      denialLog
}

// New returns the default user alone. Open reads the others.
func New(s *engine.Server, hub *pubsub.Hub) *Users {
	d := &Users{server: s, hub: hub}
	d.adopt(map[string]*user{})
	s.Config.OnChange(func() error {
		d.applyRequirepass(d.standard)
		return nil
	}, "requirepass")
	return d
}

// nobody stands in for a deleted user, whose client may still be running a transaction.
var nobody = grammar{}.newUser()

func (d *Users) user(name string) *user {
	if name == engine.DefaultUser {
		return d.standard
	}
	return cmp.Or(d.users[name], nobody)
}

func (d *Users) names() []string {
	return slices.Sorted(maps.Keys(d.users))
}

func (d *Users) grammar() grammar {
	return grammar{
		allChannels: d.server.Config.ACLPubSubDefault == "allchannels",
		// Rules know a renamed command by its first name.
		command: func(name string) *catalog.Command {
			if added := d.server.Commands.Find(name); added != nil && added.Name == name {
				return added.Command
			}
			return catalog.For(engine.Profile).Lookup(name)
		},
	}
}

// adopt replaces the users. If they lack the default one, it may do everything
// once it has given requirepass.
func (d *Users) adopt(users map[string]*user) {
	if users[engine.DefaultUser] == nil {
		everything := selector{allCommands: true, allKeys: true, allChannels: true}
		users[engine.DefaultUser] = &user{enabled: true, selectors: []selector{everything}}
		d.applyRequirepass(users[engine.DefaultUser])
	}
	d.users, d.standard = users, users[engine.DefaultUser]
}

func (d *Users) applyRequirepass(u *user) {
	u.noPassword, u.hashes = true, nil
	if password := d.server.Config.RequirePass; password != "" {
		u.addHash(hashOf([]byte(password)))
	}
}

// Required is part of engine.Users.
func (d *Users) Required() bool {
	return !d.standard.enabled || !d.standard.noPassword
}

// Knows is part of engine.Users.
func (d *Users) Knows(username string) bool {
	return d.users[username] != nil
}

// CheckCertificate is part of engine.Users.
func (d *Users) CheckCertificate(client *engine.Client, username string) bool {
	if d.user(username).enabled {
		return true
	}
	d.log.record(&engine.Call{Server: d.server, Client: client}, username, &denial{reason: deniedCertificate})
	return false
}

// Check is part of engine.Users.
func (d *Users) Check(c *engine.Call, username string, password []byte) error {
	if d.user(username).accepts(password) {
		return nil
	}
	d.log.record(c, username, &denial{reason: deniedLogin, object: string(c.Request[0])})
	return engine.ErrWrongPassword
}

// userOf returns nil for the server's own clients and its primary, which no rule binds.
func (d *Users) userOf(client *engine.Client) *user {
	if client.Local() || client.Is(engine.Primary) {
		return nil
	}
	return d.user(client.User)
}

// Admit refuses, and logs, what the user may not do.
func (d *Users) Admit(c *engine.Call) error {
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
func (d *Users) ReadsAllKeys(c *engine.Call) bool {
	u := d.userOf(c.Client.Principal())
	return u == nil || slices.ContainsFunc(u.selectors, func(s selector) bool {
		return s.readsEveryKey() && s.check(c.Command, c.Request) == nil
	})
}

// Allows reports whether a client may send a request. It logs nothing.
func (d *Users) Allows(client *engine.Client, command *engine.Command, request [][]byte) bool {
	u := d.userOf(client)
	return u == nil || u.check(command, request) == nil
}

// disconnect ends the connections of the users for whom it is due.
func (d *Users) disconnect(due func(*engine.Client) bool) {
	for _, client := range d.server.Clients.All() {
		if d.userOf(client) != nil && due(client) {
			client.Kill()
		}
	}
}

// overhears reports whether a client has a subscription that its user no longer may.
func (d *Users) overhears(client *engine.Client) bool {
	for _, kind := range []pubsub.Kind{pubsub.Channel, pubsub.Pattern, pubsub.Shard} {
		for name := range d.hub.Subscriptions(client, kind) {
			allows := func(s selector) bool { return s.allowsChannel(name, kind == pubsub.Pattern) }
			if !slices.ContainsFunc(d.user(client.User).selectors, allows) {
				return true
			}
		}
	}
	return false
}
