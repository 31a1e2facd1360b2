package scripting

import (
	"strings"

	"github.com/respgauge/respgauge/refserver/internal/lua"
)

// register is redis.register_function.
func (l *libraries) register(c lua.Call) []lua.Value {
	require(c, l.loading != nil, "redis.register_function can only be called on FUNCTION LOAD command")
	require(c, len(c.Args) == 1 || len(c.Args) == 2, "wrong number of arguments to redis.register_function")
	f := &function{program: program{kind: functionKind}, library: l.loading}
	if len(c.Args) == 1 {
		f.readNamedArguments(c)
	} else {
		var ok bool
		f.name, ok = lua.ToString(c.Arg(1))
		require(c, ok, "first argument to redis.register_function must be a string")
		f.code = c.Arg(2).Function()
		require(c, f.code != nil, "second argument to redis.register_function must be a function")
	}
	key := strings.ToLower(f.name)
	require(c, validName.MatchString(f.name), badName)
	require(c, l.loading.functions[key] == nil, "Function already exists in the library")
	l.loading.functions[key] = f
	return nil
}

func (f *function) readNamedArguments(c lua.Call) {
	arguments := c.Arg(1).Table()
	require(c, arguments != nil, "calling redis.register_function with a single argument is only applicable to Lua table "+
		"(representing named arguments).")
	named := false
	for key, v := range arguments.All() {
		text, isText := lua.ToString(v)
		switch strings.ToLower(lua.Describe(key)) {
		case "function_name":
			require(c, isText, "function_name argument given to redis.register_function must be a string")
			f.name, named = text, true
		case "description":
			require(c, isText, "description argument given to redis.register_function must be a string")
			f.description = lua.String(text)
		case "callback":
			f.code = v.Function()
			require(c, f.code != nil, "callback argument given to redis.register_function must be a function")
		case "flags":
			names := v.Table()
			require(c, names != nil, "flags argument to redis.register_function must be a table representing function flags")
			for i := 1; !names.At(i).IsNil(); i++ {
				require(c, f.flags.add(strings.ToLower(lua.Describe(names.At(i)))), "unknown flag given")
			}
		default:
			require(c, false, "unknown argument given to redis.register_function")
		}
	}
	require(c, named, "redis.register_function must get a function name argument")
	require(c, f.code != nil, "redis.register_function must get a callback argument")
}
