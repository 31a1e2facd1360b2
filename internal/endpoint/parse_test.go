package endpoint

import "testing"

func TestAddressForms(t *testing.T) {
	for arg, want := range map[string]struct {
		name, user, password string
		db                   int
		tls                  bool
	}{
		"cache:6380":                   {name: "redis://cache:6380"},
		"cache":                        {name: "redis://cache:6379"},
		"[::1]:7000":                   {name: "redis://[::1]:7000"},
		"REDIS://ann:p%40ss@cache:1/3": {name: "redis://ann@cache:1/3", user: "ann", password: "p@ss", db: 3},
		"redis://:p@ss@cache":          {name: "redis://cache:6379", password: "p@ss"},
		"redis://secret@cache":         {name: "redis://cache:6379", password: "secret"},
		"Rediss+Sentinel://:p@ss@a,[::1]:7/main/2": {name: "rediss+sentinel://a:26379,[::1]:7/main/2", password: "p@ss", db: 2, tls: true},
		"rediss://cache:1":                         {name: "rediss://cache:1", tls: true},
		"valkey://cache:1":                         {name: "valkey://cache:1"},
		"valkeys://cache:1":                        {name: "valkeys://cache:1", tls: true},
		"unix://:secret@/run/r.sock?db=2":          {name: "unix:///run/r.sock?db=2", password: "secret", db: 2},
	} {
		e, name, err := Parse(arg, Endpoint{})
		if err != nil || name != want.name || e.User != want.user || e.Password != want.password || e.DB != want.db || (e.TLS != nil) != want.tls {
			t.Errorf("%s: got %s, %+v, %v", arg, name, e, err)
		}
	}
}
