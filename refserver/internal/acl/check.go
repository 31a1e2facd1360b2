package acl

import (
	"cmp"
	"fmt"

	"github.com/respgauge/respgauge/refserver/internal/engine"
)

// reason is what was denied. A request that fails on a later one came further.
type reason int

const (
	deniedLogin reason = iota
	deniedCommand
	deniedKey
	deniedChannel
	deniedCertificate
	reasons
)

func (r reason) String() string {
	return [reasons]string{"auth", "command", "key", "channel", "tls-cert"}[r]
}

// denial is why a request is refused.
type denial struct {
	reason reason
	object string
	// position is the object's place in the request.
	position int
}

// explain names the key or channel, which an error reply must not.
func (d *denial) explain(username string) string {
	verb := "access"
	if d.reason == deniedCommand {
		verb = "run"
	}
	return fmt.Sprintf("User %s has no permissions to %s the '%s' %s", username, verb, d.object, d.reason)
}

func (d *denial) reply(username string) error {
	if d.reason == deniedCommand {
		return engine.Error("NOPERM " + d.explain(username))
	}
	return engine.Error("NOPERM No permissions to access a " + d.reason.String())
}

func (d *denial) replyInExec() error {
	return engine.Error("NOPERM ACLs rules changed between the moment the transaction was accumulated and the EXEC call. " +
		"This command is no longer allowed for the following reason: no permission to " + map[reason]string{
		deniedCommand: "execute the command or subcommand",
		deniedKey:     "touch the specified keys",
		deniedChannel: "access one of the channels used as arguments",
	}[d.reason])
}

// check returns nil if one selector allows all of a request, and otherwise the
// denial of the selector that came furthest.
func (u *user) check(command *engine.Command, request [][]byte) (furthest *denial) {
	for i := range u.selectors {
		d := u.selectors[i].check(command, request)
		if d == nil {
			return nil
		}
		if furthest == nil || cmp.Or(cmp.Compare(d.reason, furthest.reason), d.position-furthest.position) > 0 {
			furthest = d
		}
	}
	return furthest
}

func (s *selector) check(command *engine.Command, request [][]byte) *denial {
	if !s.allowsCommand(command.Command, request) && !command.Has("no_auth") {
		return &denial{reason: deniedCommand, object: command.Name}
	}
	if !s.allKeys {
		for _, key := range command.Keys(request) {
			name := request[key.Position]
			if !key.Spec.Has("not_key") && !s.allowsKey(name, neededRights(command.KeyFlags(key, request))) {
				return &denial{deniedKey, string(name), key.Position}
			}
		}
	}
	for i, channel := range channelsIn(command, request) {
		if !s.allowsChannel(string(channel), command.Name == "psubscribe") {
			return &denial{deniedChannel, string(channel), 1 + i}
		}
	}
	if command.FindChannels != nil && !s.allChannels {
		for _, channel := range command.FindChannels(request) {
			if name := string(request[channel.Position]); !s.allowsChannel(name, channel.IsPattern) {
				return &denial{deniedChannel, name, channel.Position}
			}
		}
	}
	return nil
}

// neededRights is none for a command that sees only metadata, such as STRLEN.
func neededRights(keyFlags []string) (needed rights) {
	for _, flag := range keyFlags {
		switch flag {
		case "access":
			needed |= read
		case "insert", "update", "delete":
			needed |= write
		}
	}
	return needed
}

func channelsIn(command *engine.Command, request [][]byte) [][]byte {
	switch command.Name {
	case "subscribe", "psubscribe", "ssubscribe":
		return request[1:]
	case "publish", "spublish":
		return request[1:2]
	}
	return nil
}
