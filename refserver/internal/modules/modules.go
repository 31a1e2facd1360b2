// Package modules loads Redis modules, which are C shared libraries, and serves
// them the module API. It is the only package that uses cgo. Without cgo it
// keeps the MODULE command, and refuses to load anything.
//
// An API function such as RedisModule_OpenKey is the Go function apiOpenKey, or
// a C function of that name where Go cannot do the job. api.c lists them all.
package modules

import (
	"errors"
	"fmt"
	"slices"

	"github.com/respgauge/respgauge/refserver/internal/engine"
)

var modulesCommands = engine.Handlers{
	"module|list": func(c *engine.Call) error {
		c.Server.Modules.List(c.Reply)
		return nil
	},
	"module|load":   moduleLoad,
	"module|loadex": moduleLoadEx,
	"module|unload": moduleUnload,
	"module|help": engine.Help(
		"LIST: The modules that are loaded.",
		"LOAD <path> [<arg> ...]: Loads a shared library, and gives it the arguments.",
		"LOADEX <path> [ARGS <arg> ...]: The same.",
		"UNLOAD <name>: Removes a module that has no data type.",
	),
}

var part = engine.NewPart(func(s *engine.Server) *host {
	h, lines := newHost(s), s.Config.LoadModule
	loadAtStart := func() error {
		for _, line := range lines {
			if err := h.load(line[0], line[1:]); err != nil {
				return fmt.Errorf("loadmodule %s: %w", line[0], err)
			}
		}
		return nil
	}
	// They come first, as a user's rules may name their commands.
	s.Hooks.Starting = slices.Insert(s.Hooks.Starting, 0, loadAtStart)
	return h
})

var (
	errNoSuchModule = errors.New("no such module with that name")
	errNoCgo        = engine.Error("ERR this server was built without cgo, so it cannot load modules; " +
		"build it with CGO_ENABLED=1 and a C compiler")
)

func moduleLoad(c *engine.Call) error {
	return loadForClient(c, c.Args[1:])
}

func moduleLoadEx(c *engine.Call) error {
	options := engine.Options(c.Args[1:])
	switch {
	case !options.More() || options.Flag("ARGS"):
		return loadForClient(c, options)
	case options.Flag("CONFIG"):
		return refuseLoad(c, errors.New("a module cannot register a CONFIG parameter in this server"))
	}
	return refuseLoad(c, errors.New("MODULE LOADEX takes ARGS after the path"))
}

func loadForClient(c *engine.Call, args [][]byte) error {
	if err := part.Of(c.Server).load(string(c.Args[0]), engine.Words(args)); err != nil {
		return refuseLoad(c, err)
	}
	c.Reply.OK()
	return nil
}

func refuseLoad(c *engine.Call, cause error) error {
	c.Server.Log.Warn("cannot load a module", "path", string(c.Args[0]), "cause", cause)
	if errors.Is(cause, errNoCgo) {
		return cause
	}
	return engine.Error("ERR Error loading the extension. Please check the server logs.")
}

func moduleUnload(c *engine.Call) error {
	if err := part.Of(c.Server).unload(string(c.Args[0])); err != nil {
		return engine.Errorf("Error unloading module: %v", err)
	}
	c.Reply.OK()
	return nil
}

// Handlers returns the commands that the package serves.
func Handlers() engine.Handlers {
	return engine.Merge(modulesCommands)
}
