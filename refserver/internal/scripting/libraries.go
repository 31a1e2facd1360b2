package scripting

import (
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/respgauge/respgauge/internal/resp"
	"github.com/respgauge/respgauge/refserver/internal/engine"
	"github.com/respgauge/respgauge/refserver/internal/lua"
)

// loadTimeout is how long a client's library may take to register its functions.
const loadTimeout = 500 * time.Millisecond

type library struct {
	name, source string
	// functions are by their names in lower case.
	functions map[string]*function
}

type function struct {
	program
	library *library
	// description is a string or nil.
	description lua.Value
}

// libraries are a server's functions, and its snapshot.Libraries.
type libraries struct {
	host      *Host
	byName    map[string]*library
	functions map[string]*function
	bytes     int64

	machine *lua.Machine
	// loadGlobals are all that a library sees while it is loading.
	loadGlobals *lua.Table
	loading     *library
}

func (l *libraries) sorted() (all []*library) {
	for _, name := range slices.Sorted(maps.Keys(l.byName)) {
		all = append(all, l.byName[name])
	}
	return all
}

// Sources is part of snapshot.Libraries.
func (l *libraries) Sources() (sources []string) {
	for _, lib := range l.sorted() {
		sources = append(sources, lib.source)
	}
	return sources
}

// Load is part of snapshot.Libraries.
func (l *libraries) Load(source string) error {
	_, err := l.load([]string{source}, replacing, false)
	return err
}

// Flush is part of snapshot.Libraries.
func (l *libraries) Flush() {
	l.byName, l.functions, l.bytes = nil, nil, 0
}

// policy is what becomes of the libraries that are there when others are loaded.
type policy int

const (
	// creating is appending for FUNCTION LOAD, which refuses a name before it runs the code.
	creating policy = iota
	appending
	replacing
	flushing
)

// loadFor is load for a command. What a log or a primary sends was accepted
// once, and must load on a slower machine too.
func (l *libraries) loadFor(c *engine.Call, sources []string, how policy) (map[string]*library, error) {
	return l.load(sources, how, !c.Replayed())
}

// load adds all the libraries or none, and returns them by name.
func (l *libraries) load(sources []string, how policy, timed bool) (map[string]*library, error) {
	added := &libraries{}
	for _, source := range sources {
		lib, body, err := parseMetadata(source)
		if err != nil {
			return nil, err
		}
		if added.byName[lib.name] != nil || how == creating && l.byName[lib.name] != nil {
			return nil, engine.DataError("ERR Library '" + lib.name + "' already exists")
		}
		if err := l.evaluate(lib, body, timed); err != nil {
			return nil, err
		}
		if err := added.checkNames(lib, nil); err != nil {
			return nil, err
		}
		added.add(lib)
	}
	if how == flushing {
		l.Flush()
	}
	for _, lib := range added.sorted() {
		if how == appending && l.byName[lib.name] != nil {
			return nil, engine.DataError("ERR Library " + lib.name + " already exists")
		}
		if err := l.checkNames(lib, added.byName); err != nil {
			return nil, err
		}
	}
	for name := range added.byName {
		l.remove(name)
	}
	for _, lib := range added.byName {
		l.add(lib)
	}
	return added.byName, nil
}

// checkNames refuses a function whose name is taken in a library that stays.
func (l *libraries) checkNames(lib *library, leaving map[string]*library) error {
	for key, f := range lib.functions {
		if other := l.functions[key]; other != nil && leaving[other.library.name] == nil {
			return engine.Errorf("Function %s already exists", f.name)
		}
	}
	return nil
}

func (l *libraries) add(lib *library) {
	if l.byName == nil {
		l.byName, l.functions = map[string]*library{}, map[string]*function{}
	}
	l.byName[lib.name] = lib
	maps.Copy(l.functions, lib.functions)
	l.bytes += int64(len(lib.source))
}

func (l *libraries) remove(name string) (existed bool) {
	lib := l.byName[name]
	if lib == nil {
		return false
	}
	for key := range lib.functions {
		delete(l.functions, key)
	}
	delete(l.byName, name)
	l.bytes -= int64(len(lib.source))
	return true
}

var validName = regexp.MustCompile(`^\w+$`)

// badName is said of a function's name too.
const badName = "Library names can only contain letters, numbers, or underscores(_) and must be at least one character long"

// parseMetadata reads a first line such as "#!lua name=mylib".
func parseMetadata(source string) (lib *library, body string, err error) {
	if !strings.HasPrefix(source, "#!") {
		return nil, "", engine.Error("ERR Missing library metadata")
	}
	line, _, ended := strings.Cut(source, "\n")
	words, err := resp.Split(line)
	if !ended || err != nil {
		return nil, "", engine.Error("ERR Invalid library metadata")
	}
	var names []string
	for _, option := range words[1:] {
		key, value, valued := strings.Cut(option, "=")
		if !valued || !strings.EqualFold(key, "name") {
			return nil, "", engine.Errorf("Invalid metadata value given: %s", option)
		}
		names = append(names, value)
	}
	switch language := words[0][len("#!"):]; {
	case len(names) == 0:
		err = engine.Error("ERR Library name was not given")
	case len(names) > 1:
		err = engine.Error("ERR Invalid metadata value, name argument was given multiple times")
	case !validName.MatchString(names[0]):
		err = engine.Error("ERR " + badName)
	case !strings.EqualFold(language, "lua"):
		err = engine.Errorf("Engine '%s' not found", language)
	default:
		lib = &library{name: names[0], source: source, functions: map[string]*function{}}
	}
	return lib, source[len(line):], err
}

// evaluate runs a library's code, which registers its functions.
func (l *libraries) evaluate(lib *library, body string, timed bool) error {
	code, err := lua.Compile(body, "@user_function")
	if err != nil {
		return engine.Errorf("Error compiling function: %v", err)
	}
	if l.machine == nil {
		l.machine = newSandbox(l.host.newRuntimeTable())
		redis := l.host.newRedisTable(map[string]lua.Builtin{"register_function": l.register})
		seal(redis)
		l.loadGlobals = lua.NewRecord("redis", redis.Value()).Table()
		seal(l.loadGlobals)
	}
	m, globals, started := l.machine, l.machine.Globals, time.Now()
	m.Globals, l.loading = l.loadGlobals, lib
	defer func() { m.Globals, l.loading = globals, nil }()

	err = m.Run(func() error {
		if l.host.server.Loading() {
			return l.host.server.YieldLoading()
		}
		if timed && time.Since(started) > loadTimeout {
			return m.NewError(lua.String("FUNCTION LOAD timeout"))
		}
		return nil
	}, func() { m.Call(code.Value()) })
	if failure, raised := errors.AsType[*lua.Error](err); raised {
		return engine.Errorf("Error registering functions: %s", errorText(failure.Value))
	}
	if err == nil && len(lib.functions) == 0 {
		return engine.Error("ERR No functions registered")
	}
	return err
}
