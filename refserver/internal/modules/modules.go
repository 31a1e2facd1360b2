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

	"github.com/respgauge/respgauge/refserver/internal/engine"
)

// Handlers returns the part's commands.
func (h *Host) Handlers() engine.Handlers {
	return engine.Handlers{
		"module|list": func(c *engine.Call) error {
			c.Server.Modules.List(c.Reply)
			return nil
		},
		"module|load":   h.moduleLoad,
		"module|loadex": h.moduleLoadEx,
		"module|unload": h.moduleUnload,
		"module|help": engine.Help(
			"LIST: The modules that are loaded.",
			"LOAD <path> [<arg> ...]: Loads a shared library, and gives it the arguments.",
			"LOADEX <path> [ARGS <arg> ...]: The same.",
			"UNLOAD <name>: Removes a module that has no data type.",
		),
	}
}

// Open loads the modules that loadmodule names.
func (h *Host) Open() error {
	for _, line := range h.server.Config.LoadModule {
		if err := h.load(line[0], line[1:]); err != nil {
			return fmt.Errorf("loadmodule %s: %w", line[0], err)
		}
	}
	return nil
}

// ResetStats has nothing to reset.
func (*Host) ResetStats() {}

var (
	errNoSuchModule = errors.New("no such module with that name")
	errNoCgo        = engine.Error("ERR this server was built without cgo, so it cannot load modules; " +
		"build it with CGO_ENABLED=1 and a C compiler")
)

func (h *Host) moduleLoad(c *engine.Call) error {
	return h.loadForClient(c, c.Args[1:])
}

func (h *Host) moduleLoadEx(c *engine.Call) error {
	options := engine.Options(c.Args[1:])
	switch {
	case !options.More() || options.Flag("ARGS"):
		return h.loadForClient(c, options)
	case options.Flag("CONFIG"):
		return refuseLoad(c, errors.New("a module cannot register a CONFIG parameter in this server"))
	}
	return refuseLoad(c, errors.New("MODULE LOADEX takes ARGS after the path"))
}

func (h *Host) loadForClient(c *engine.Call, args [][]byte) error {
	if err := h.load(string(c.Args[0]), engine.Words(args)); err != nil {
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

func (h *Host) moduleUnload(c *engine.Call) error {
	if err := h.unload(string(c.Args[0])); err != nil {
		return engine.Errorf("Error unloading module: %v", err)
	}
	c.Reply.OK()
	return nil
}
