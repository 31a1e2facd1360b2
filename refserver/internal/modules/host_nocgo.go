//go:build !cgo

package modules

import "github.com/respgauge/respgauge/refserver/internal/engine"

type host struct{}

func newHost(*engine.Server) *host { return &host{} }

func (*host) load(string, []string) error { return errNoCgo }

func (*host) unload(string) error { return errNoSuchModule }
