//go:build cgo

package modules

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/respgauge/respgauge/refserver/internal/engine"
	"github.com/respgauge/respgauge/refserver/internal/modulecmd"
	"github.com/respgauge/respgauge/refserver/internal/pubsub"
)

// Host is the modules of one server.
type Host struct {
	server   *engine.Server
	hub      *pubsub.Hub
	modules  []*module
	types    []*dataType
	waiting  map[dbKey][]*blocked
	sleepers map[*engine.Client]*blocked // those blocked on keys
	closed   closedKeys
	// state is what refreshState last found, for threads that do not hold the lock.
	state atomic.Int32
	// held says that a module's thread has the lock.
	held atomic.Bool
}

type module struct {
	host    *Host
	library libraryRef
	name    string
	version int32
	path    string
	args    []string
	options int32

	// onLoad is the context of RedisModule_OnLoad, while that runs.
	onLoad   *context
	commands []*command
	running  int // its commands in progress
	blocking int // the clients that it has blocked and not let go
	unloaded bool
}

// The options of SetModuleOptions.
const (
	handlesIOErrors   = 1 << 0
	signalsExplicitly = 1 << 1
)

// libraries holds the *module of each libraryRef, in all of the process's servers.
var libraries sync.Map

func (l libraryRef) module() *module {
	found, _ := libraries.Load(l)
	m, _ := found.(*module)
	return m
}

// New returns a host that has loaded no module.
func New(s *engine.Server, hub *pubsub.Hub) modulecmd.Host {
	h := &Host{server: s, hub: hub, waiting: map[dbKey][]*blocked{}, sleepers: map[*engine.Client]*blocked{}}
	s.Config.BeforeRewrite(h.record)
	return h
}

// Load implements modulecmd.Host.
func (h *Host) Load(path string, args []string) error {
	library, err := openPrivately(h.server.Config.Path(path))
	if err != nil {
		return err
	}
	m := &module{host: h, library: library, path: path, args: args}
	libraries.Store(library, m)
	if err := m.start(); err != nil {
		// It stays mapped, as it may have started a thread.
		h.types = slices.DeleteFunc(h.types, func(t *dataType) bool { return t.module == m })
		return err
	}
	for _, c := range m.commands {
		c.install()
	}
	h.modules = append(h.modules, m)
	h.server.Log.Info("loaded a module", "name", m.name, "path", path)
	return nil
}

var opening sync.Mutex

// openPrivately gives the library global variables of its own. The system maps
// a file only once, so where another server has it already, this opens a copy.
func openPrivately(path string) (libraryRef, error) {
	opening.Lock()
	defer opening.Unlock()
	info, err := os.Stat(path)
	if err != nil {
		return 0, err
	}
	if !info.Mode().IsRegular() || info.Mode()&0o111 == 0 {
		return 0, errors.New("it is not a file with execute permission")
	}
	if !isOpen(path) {
		return openLibrary(path)
	}
	code, err := os.ReadFile(path)
	if err != nil {
		return 0, err
	}
	copied, err := os.CreateTemp("", "module-*.so")
	if err != nil {
		return 0, err
	}
	defer os.Remove(copied.Name())
	_, err = copied.Write(code)
	if err := errors.Join(err, copied.Close()); err != nil {
		return 0, err
	}
	return openLibrary(copied.Name())
}

func (m *module) start() error {
	onLoad := m.library.symbol("RedisModule_OnLoad")
	if onLoad == 0 {
		return errors.New("it does not export RedisModule_OnLoad")
	}
	var args [][]byte
	for _, arg := range m.args {
		args = append(args, []byte(arg))
	}
	m.host.refreshState()
	m.onLoad = m.newContext()
	m.onLoad.handle = contextRef(m.library)
	defer func() { m.onLoad = nil }()
	result, err := m.onLoad.run(onLoad, args)
	switch {
	case err != nil:
		return err
	case result != ok:
		return errors.New("its RedisModule_OnLoad failed")
	case m.name == "":
		return errors.New("its RedisModule_OnLoad did not call RedisModule_Init")
	case m.host.find(m.name) != nil:
		return fmt.Errorf("a module named %s is loaded already", m.name)
	}
	return nil
}

// Unload implements modulecmd.Host.
func (h *Host) Unload(name string) error {
	m := h.find(name)
	switch {
	case m == nil:
		return modulecmd.ErrNoSuchModule
	case slices.ContainsFunc(h.types, func(t *dataType) bool { return t.module == m }):
		return errors.New("the module exports one or more module-side data types, can't unload")
	case m.blocking > 0:
		return errors.New("the module has blocked clients. Please wait for them to be unblocked and try again")
	case m.running > 0 || !m.agreesToUnload():
		return errors.New("operation not possible")
	}
	for _, c := range m.commands {
		c.uninstall()
	}
	m.unloaded = true
	m.library.close()
	h.modules = slices.DeleteFunc(h.modules, func(other *module) bool { return other == m })
	h.server.Log.Info("unloaded a module", "name", name)
	return nil
}

func (m *module) agreesToUnload() bool {
	onUnload := m.library.symbol("RedisModule_OnUnload")
	if onUnload == 0 {
		return true
	}
	result, _ := m.newContext().run(onUnload, nil) // A lacking function is in the log.
	return result == ok
}

func (h *Host) find(name string) *module {
	for _, m := range h.modules {
		if m.name == name {
			return m
		}
	}
	return nil
}

// List implements engine.Modules.
func (h *Host) List(r *engine.Reply) {
	r.Array(len(h.modules))
	for _, m := range h.modules {
		r.Map(4)
		r.Field("name").Text(m.name)
		r.Field("ver").Int(int64(m.version))
		r.Field("path").Text(m.path)
		r.Field("args").Texts(m.args...)
	}
}

// Report implements engine.Reporter.
func (h *Host) Report(info *engine.Info) {
	if info.Section == "Persistence" {
		info.Flag("module_fork_in_progress", false) // No module can fork here.
	}
	if info.Section != "Modules" {
		return
	}
	for _, m := range h.modules {
		var options string
		if m.options&handlesIOErrors != 0 {
			options = "handle-io-errors"
		}
		info.Text("module", fmt.Sprintf("name=%s,ver=%d,api=1,filters=0,usedby=[],using=[],options=[%s]", m.name, m.version, options))
	}
}

// record has CONFIG REWRITE name the modules that are loaded now.
func (h *Host) record() {
	var lines [][]string
	for _, m := range h.modules {
		lines = append(lines, append([]string{m.path}, m.args...))
	}
	h.server.Config.SetLines("loadmodule", lines)
}

// Memory returns what modules have allocated.
func (h *Host) Memory() (bytes int64) {
	for _, m := range h.modules {
		// A module may free through the API what it took from malloc.
		bytes += max(m.library.allocated(), 0)
	}
	return bytes
}
