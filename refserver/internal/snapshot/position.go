package snapshot

import (
	"strconv"

	"github.com/respgauge/respgauge/internal/rdb"
	"github.com/respgauge/respgauge/refserver/internal/engine"
)

// Position is a place in a primary's stream of writes. A file that records it
// lets a replica go on from there.
type Position struct {
	ID     string
	Offset int64
	// DB is the database that the stream has selected.
	DB int
}

// Key names a key of any database.
type Key struct {
	DB   int
	Name string
}

// History is the stream of writes that made the data.
type History interface {
	// Position has no ID if nobody could go on from it.
	Position() Position
	// Resume follows the load of a file at the start. It is told which keys had
	// expired and were left out, since replicas still have them.
	Resume(from Position, expired []Key)
}

func (p *Position) write(out *rdb.Encoder) {
	if p.ID != "" {
		out.Aux("repl-stream-db", strconv.Itoa(p.DB))
		out.Aux("repl-id", p.ID)
		out.Aux("repl-offset", strconv.FormatInt(p.Offset, 10))
	}
}

func (p *Position) read(aux *rdb.Record) {
	number, err := strconv.ParseInt(aux.Text, 10, 64)
	if err != nil {
		number = -1
	}
	switch string(aux.Key) {
	case "repl-stream-db":
		p.DB = int(number)
	case "repl-id":
		p.ID = aux.Text
	case "repl-offset":
		p.Offset = number
	}
}

func (p *Position) isWhole(databases int) bool {
	return len(p.ID) == engine.IDLength && p.Offset >= 0 && p.DB >= 0 && p.DB < databases
}
