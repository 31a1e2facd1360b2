package rdbvalue

import (
	"strings"
	"testing"

	"github.com/respgauge/respgauge/internal/rdb"
	"github.com/respgauge/respgauge/refserver/internal/engine"
	"github.com/respgauge/respgauge/refserver/internal/keyspace"
	"github.com/respgauge/respgauge/refserver/internal/value"
)

func TestDecodeNamesWhatItCannotHold(t *testing.T) {
	for cause, stored := range map[string]rdb.Value{
		"a malformed vector set": &rdb.Module{ID: 0xbde72da2bb1eb400},
		"module type":            &rdb.Module{},
	} {
		_, err := Decode(rdb.Entry{Key: []byte("the\nkey"), Value: stored}, value.DefaultLimits(), engine.NoModules{})
		if err == nil || !strings.Contains(err.Error(), `key "the\nkey"`) || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want an error with the key and %q", err, cause)
		}
	}
}

func TestDeadlineBefore1970HasPassed(t *testing.T) {
	item, err := Decode(rdb.Entry{Value: rdb.String("v"), HasExpiry: true, ExpireAt: keyspace.NoDeadline}, nil, engine.NoModules{})
	if err != nil || item.Deadline != 0 {
		t.Errorf("got the deadline %d and %v", item.Deadline, err)
	}
}
