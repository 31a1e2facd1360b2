package commands

import (
	"math"
	"net"
	"time"

	"github.com/respgauge/respgauge/internal/resp"
	"github.com/respgauge/respgauge/refserver/internal/engine"
	"github.com/respgauge/respgauge/refserver/internal/keyspace"
)

// Handlers returns the part's commands.
func (links *Migrator) Handlers() engine.Handlers {
	return engine.Handlers{"migrate": links.migrate}
}

// migration is the request of MIGRATE.
type migration struct {
	address       string
	keys          [][]byte
	timeout       time.Duration
	keep, replace bool
	// greeting is the commands that log in and select the database.
	greeting [][]string
}

// migrant is a key on its way, with the command that restores it.
type migrant struct {
	key, command []byte
}

func parseMigration(args [][]byte) (m migration, err error) {
	m.address, m.keys = net.JoinHostPort(string(args[0]), string(args[1])), args[2:3]
	for options := engine.Options(args[5:]); options.More(); {
		switch {
		case options.Flag("COPY"):
			m.keep = true
		case options.Flag("REPLACE"):
			m.replace = true
		case options.Valued("AUTH", 1):
			m.greeting = [][]string{{"AUTH", string(options.Next())}}
		case options.Valued("AUTH2", 2):
			m.greeting = [][]string{{"AUTH", string(options.Next()), string(options.Next())}}
		case !options.Flag("KEYS"):
			return m, engine.ErrSyntax
		case len(args[2]) > 0:
			return m, engine.Errorf("When using MIGRATE KEYS option, the key argument must be set to the empty string")
		default:
			m.keys, options = options, nil
		}
	}
	millis, err := engine.Int(args[4])
	if err == nil {
		_, err = engine.Int(args[3])
	}
	m.greeting = append(m.greeting, []string{"SELECT", string(args[3])})
	if m.timeout = time.Second; millis > 0 {
		m.timeout = time.Duration(min(millis, math.MaxInt32)) * time.Millisecond
	}
	return m, err
}

// migrate holds every other client up until it ends, which is what makes the move atomic.
func (links *Migrator) migrate(c *engine.Call) error {
	m, err := parseMigration(c.Args)
	if err != nil {
		return err
	}
	migrants, err := m.pack(c)
	if err != nil {
		return err
	}
	if len(migrants) == 0 {
		c.Reply.Status("NOKEY")
		return nil
	}
	link, err := links.open(m)
	if err != nil {
		return err
	}
	arrived, err := link.send(migrants)
	if !m.keep && len(arrived) > 0 {
		for _, key := range arrived {
			c.DB.Delete(key)
		}
		c.PropagateAs("DEL", arrived...)
	}
	if err != nil {
		return err
	}
	c.Reply.OK()
	return nil
}

// pack returns those of the keys that exist.
func (m migration) pack(c *engine.Call) (migrants []migrant, err error) {
	name := "RESTORE"
	if c.Server.Mode == engine.Cluster {
		name = "RESTORE-ASKING"
	}
	for _, key := range m.keys {
		payload, deadline, err := readPayload(c.DB, key)
		if err != nil {
			return nil, err
		}
		if payload == nil {
			continue
		}
		var ttl int64
		if deadline != keyspace.NoDeadline {
			ttl = max(deadline-c.Now(), 1)
		}
		words := [][]byte{[]byte(name), key, engine.IntArg(ttl), payload}
		if m.replace {
			words = append(words, []byte("REPLACE"))
		}
		migrants = append(migrants, migrant{key, resp.AppendCommand(nil, words...)})
	}
	return migrants, nil
}
