package acl

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/respgauge/respgauge/internal/redisconf"
	"github.com/respgauge/respgauge/refserver/internal/disk"
	"github.com/respgauge/respgauge/refserver/internal/engine"
)

const errNoFile = engine.Error("ERR This Redis instance is not configured to use an ACL file. " +
	"You may want to specify users via the ACL SETUSER command and then issue a CONFIG REWRITE " +
	"(assuming you have a Redis configuration file set) in order to store users in the Redis configuration.")

// path returns the ACL file, or "" if there is none.
func (d *Users) path() string {
	if name := d.server.Config.ACLFile; name != "" {
		return d.server.Config.Path(name)
	}
	return ""
}

// Open reads the users from the ACL file or from the user directives.
func (d *Users) Open() error {
	cfg := d.server.Config
	declarations := cfg.User
	if d.path() != "" {
		if len(declarations) > 0 {
			return errors.New("aclfile and user directives cannot be combined; move the users into the ACL file")
		}
		return cmp.Or(d.loadFile(), d.checkRequirepass())
	}
	users := map[string]*user{}
	for _, words := range declarations {
		if err := d.grammar().declare(users, words[0], words[1:]); err != nil {
			return fmt.Errorf("the directive for user %q: %w", words[0], err)
		}
	}
	d.adopt(users)
	cfg.BeforeRewrite(d.record)
	return d.checkRequirepass()
}

// checkRequirepass refuses to start open to all when a password was asked for.
func (d *Users) checkRequirepass() error {
	if d.server.Config.RequirePass != "" && !d.Required() {
		return errors.New("requirepass is set, but the default user is declared with nopass; remove one of the two")
	}
	return nil
}

// record puts the users into the configuration, for CONFIG REWRITE.
func (d *Users) record() {
	d.server.Config.SetLines("user", d.declarations())
	if !d.Required() {
		_ = d.server.Config.Set("requirepass", "") // Any text is valid.
	}
}

// loadFile replaces every user, or none if a line is wrong.
func (d *Users) loadFile() error {
	text, err := os.ReadFile(d.path())
	if err != nil {
		return fmt.Errorf("cannot load the ACL file: %w", err)
	}
	users, err := d.grammar().parseFile(d.path(), string(text))
	if err == nil {
		d.adopt(users)
	}
	return err
}

func (g grammar) parseFile(path, text string) (map[string]*user, error) {
	users := map[string]*user{}
	var faults strings.Builder
	for i, line := range redisconf.SplitLines(text) {
		switch words := strings.FieldsFunc(line, isSeparator); {
		case len(words) == 0 || words[0][0] == '#':
		case len(words) < 2 || !strings.EqualFold(words[0], "user"):
			fmt.Fprintf(&faults, "%s:%d should start with user keyword followed by the username. ", path, i+1)
		default:
			if err := g.declare(users, words[1], words[2:]); err != nil {
				fmt.Fprintf(&faults, "%s:%d: %v. ", path, i+1, err)
			}
		}
	}
	if faults.Len() > 0 {
		return nil, ruleError(faults.String() +
			"WARNING: ACL errors detected, no change to the previously active ACL rules was performed")
	}
	return users, nil
}

// declare adds a user. Its error quotes no rule that could be a password.
func (g grammar) declare(users map[string]*user, name string, words []string) error {
	if err := checkName(name); err != nil {
		return err
	}
	if users[name] != nil {
		return ruleError("Duplicate user '" + name + "' found")
	}
	rules, err := joinSelectors(words)
	if err != nil {
		return ruleError("Unmatched parenthesis in selector definition")
	}
	users[name] = g.newUser()
	for _, rule := range rules {
		switch err := g.apply(users[name], rule); {
		case errors.Is(err, errUnknownCommand) && rule[0] != '(':
			return ruleError(fmt.Sprintf("Error in applying operation '%s': %v", rule, err))
		case err != nil:
			return err
		}
	}
	return nil
}

// declarations returns each user's name and rules.
func (d *Users) declarations() (lines [][]string) {
	for _, name := range d.names() {
		lines = append(lines, append([]string{name}, d.users[name].rules()...))
	}
	return lines
}

func (d *Users) lines() (lines []string) {
	for _, words := range d.declarations() {
		lines = append(lines, "user "+strings.Join(words, " "))
	}
	return lines
}

// aclLoad disconnects the clients whose user is gone, or may no longer have their subscriptions.
func (d *Users) aclLoad(c *engine.Call) error {
	if d.path() == "" {
		return errNoFile
	}
	if err := d.loadFile(); err != nil {
		return err
	}
	d.disconnect(func(client *engine.Client) bool { return d.users[client.User] == nil || d.overhears(client) })
	c.Reply.OK()
	return nil
}

func (d *Users) aclSave(c *engine.Call) error {
	if d.path() == "" {
		return errNoFile
	}
	text := strings.Join(d.lines(), "\n") + "\n"
	if err := disk.Replace(d.path(), text); err != nil {
		c.Server.Log.Warn("cannot save the ACL file", "cause", err)
		return engine.Error("ERR There was an error trying to save the ACLs. Please check the server logs for more information")
	}
	c.Reply.OK()
	return nil
}
