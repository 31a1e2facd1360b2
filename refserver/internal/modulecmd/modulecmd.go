// Package modulecmd owns the MODULE command and the loadmodule directive. It leaves
// the loading to a Host, so that a program which loads no module needs no cgo.
package modulecmd

import (
	"errors"
	"fmt"

	"github.com/respgauge/respgauge/refserver/internal/engine"
)

// Host loads modules and serves them the module API.
type Host interface {
	engine.Modules
	engine.KeyObserver
	engine.MemoryHolder
	Report(*engine.Info)
	Load(path string, args []string) error
	Unload(name string) error
}

// Part is a server's modules, with the commands that manage them.
type Part struct {
	engine.Idle
	Host
	server *engine.Server
}

// New returns a Part that has loaded no module.
func New(s *engine.Server, host Host) *Part {
	return &Part{Host: host, server: s}
}

// Handlers returns the part's commands.
func (p *Part) Handlers() engine.Handlers {
	return engine.Handlers{
		"module|list": func(c *engine.Call) error {
			c.Server.Modules.List(c.Reply)
			return nil
		},
		"module|load":   p.moduleLoad,
		"module|loadex": p.moduleLoadEx,
		"module|unload": p.moduleUnload,
		"module|help": engine.Help(
			"LIST: The modules that are loaded.",
			"LOAD <path> [<arg> ...]: Loads a shared library, and gives it the arguments.",
			"LOADEX <path> [ARGS <arg> ...]: The same.",
			"UNLOAD <name>: Removes a module that has no data type.",
		),
	}
}

// Open loads the modules that loadmodule names.
func (p *Part) Open() error {
	for _, line := range p.server.Config.LoadModule {
		if err := p.Load(line[0], line[1:]); err != nil {
			return fmt.Errorf("loadmodule %s: %w", line[0], err)
		}
	}
	return nil
}

// ResetStats has nothing to reset.
func (*Part) ResetStats() {}

// ErrNoSuchModule is what a Host says if it is to unload a module that it lacks.
var ErrNoSuchModule = errors.New("no such module with that name")

func (p *Part) moduleLoad(c *engine.Call) error {
	return p.loadForClient(c, c.Args[1:])
}

func (p *Part) moduleLoadEx(c *engine.Call) error {
	options := engine.Options(c.Args[1:])
	switch {
	case !options.More() || options.Flag("ARGS"):
		return p.loadForClient(c, options)
	case options.Flag("CONFIG"):
		return refuseLoad(c, errors.New("a module cannot register a CONFIG parameter in this server"))
	}
	return refuseLoad(c, errors.New("MODULE LOADEX takes ARGS after the path"))
}

func (p *Part) loadForClient(c *engine.Call, args [][]byte) error {
	if err := p.Load(string(c.Args[0]), engine.Words(args)); err != nil {
		return refuseLoad(c, err)
	}
	c.Reply.OK()
	return nil
}

func refuseLoad(c *engine.Call, cause error) error {
	c.Server.Log.Warn("cannot load a module", "path", string(c.Args[0]), "cause", cause)
	if _, isRefusal := errors.AsType[Refusal](cause); isRefusal {
		return cause
	}
	return engine.Error("ERR Error loading the extension. Please check the server logs.")
}

func (p *Part) moduleUnload(c *engine.Call) error {
	if err := p.Unload(string(c.Args[0])); err != nil {
		return engine.Errorf("Error unloading module: %v", err)
	}
	c.Reply.OK()
	return nil
}
