package snapshot

import (
	"strconv"

	"github.com/respgauge/respgauge/internal/rdb"
	"github.com/respgauge/respgauge/refserver/internal/engine"
	"github.com/respgauge/respgauge/refserver/internal/keyspace"
	"github.com/respgauge/respgauge/refserver/internal/rdbvalue"
	"github.com/respgauge/respgauge/refserver/internal/value"
)

// moduleData is what modules hold, written out when the image is taken. It
// cannot wait for the next write to a key: a module may change a value through
// any pointer that it has kept.
type moduleData struct {
	before, after []*rdb.Module
	auxErr        error
	values        map[value.Value]savedValue
}

type savedValue struct {
	stored   rdb.Value
	commands [][]string
	err      error
}

func saveModules(s *engine.Server) moduleData {
	data := moduleData{values: map[value.Value]savedValue{}}
	data.before, data.after, data.auxErr = s.Modules.SaveAux()
	for _, db := range s.Keys.DBs() {
		for v := range db.Foreigners() {
			stored, err := rdbvalue.Encode(keyspace.Item{Value: v})
			data.values[v] = savedValue{stored: stored, err: err}
		}
	}
	return data
}

func rewriteModules(s *engine.Server) (moduleData, error) {
	data := moduleData{values: map[value.Value]savedValue{}}
	for _, db := range s.Keys.DBs() {
		for v := range db.Foreigners() {
			commands, err := v.Rewrite()
			if err != nil {
				return data, err
			}
			data.values[v] = savedValue{commands: commands}
		}
	}
	return data, nil
}

// encode returns the commands of a module's value if the image was taken as
// commands, and otherwise the value.
func (d moduleData) encode(item keyspace.Item) (rdb.Value, [][]string, error) {
	if saved, found := d.values[item.Value]; found {
		return saved.stored, saved.commands, saved.err
	}
	stored, err := rdbvalue.Encode(item)
	return stored, nil, err
}

// sendModuleValue sends the commands that a module gave. A vector set has none, since VADD would round its vectors again, and is restored.
func sendModuleValue(entry rdb.Entry, commands [][]string, send func(words ...string)) error {
	if entry.Value != nil {
		payload, err := rdb.Dump(entry.Value)
		if err != nil {
			return err
		}
		send("RESTORE", string(entry.Key), "0", string(payload))
	}
	for _, words := range commands {
		send(words...)
	}
	if entry.HasExpiry {
		send("PEXPIREAT", string(entry.Key), strconv.FormatInt(entry.ExpireAt, 10))
	}
	return nil
}
