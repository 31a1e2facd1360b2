package apps

import (
	"regexp"
	"slices"
	"strings"

	"github.com/samber/lo"
)

// luaLibraries are the functions that Redis gives scripts. Only names from these
// lists enter a profile, so none of a user's own does.
var luaLibraries = map[string][]string{
	"bit":       strings.Fields("arshift band bnot bor bswap bxor lshift rol ror rshift tobit tohex"),
	"cjson":     strings.Fields("decode encode new null"),
	"cmsgpack":  strings.Fields("pack unpack unpack_limit unpack_one"),
	"coroutine": strings.Fields("create resume running status wrap yield"),
	"math":      strings.Fields("abs ceil cos exp floor fmod frexp huge ldexp log log10 max min modf pi pow random randomseed sin sqrt"),
	"os":        strings.Fields("clock"),
	"redis": strings.Fields(`acl_check_cmd call error_reply log pcall register_function replicate_commands set_repl setresp
		sha1hex status_reply LOG_DEBUG LOG_NOTICE LOG_VERBOSE LOG_WARNING REDIS_VERSION REDIS_VERSION_NUM REPL_ALL`),
	"string": strings.Fields("byte char find format gmatch gsub len lower match rep reverse sub upper"),
	"struct": strings.Fields("pack size unpack"),
	"table":  strings.Fields("concat getn insert maxn remove sort"),
}

var (
	luaGlobals = strings.Fields(`assert collectgarbage error getfenv getmetatable ipairs load loadstring next pairs pcall
		rawequal rawget rawset select setfenv setmetatable tonumber tostring type unpack xpcall`)
	luaConstructs = strings.Fields("for function repeat while ... .. % ^ / # #!")
	// replyFields are those of a table that stands for a reply.
	replyFields = strings.Fields("ok err double map set big_number verbatim_string")
)

// luaToken matches what opens a comment or a long string, a quoted string, a name with
// the dot or colon before it, a number, or an operator.
var luaToken = regexp.MustCompile(`(?:--)?\[=*\[|--[^\n]*|"(?:[^"\\]|\\(?s:.))*"|'(?:[^'\\]|\\(?s:.))*'|\.\.\.?|[.:]?[A-Za-z_]\w*|\d[\w.]*|==|[(=%^/#]`)

// luaTokens leaves out comments and long strings.
func luaTokens(source string) (tokens []string) {
	for at := luaToken.FindStringIndex(source); at != nil; at = luaToken.FindStringIndex(source) {
		token := source[at[0]:at[1]]
		source = source[at[1]:]
		bracket, isComment := strings.CutPrefix(token, "--")
		if level := strings.Count(bracket, "="); bracket == "["+strings.Repeat("=", level)+"[" {
			_, source, _ = strings.Cut(source, "]"+strings.Repeat("=", level)+"]")
		} else if !isComment {
			tokens = append(tokens, token)
		}
	}
	return tokens
}

// script is the facts of a script's text.
type script struct {
	// lua is as in Profile.
	lua []string
	// commands are those that it names in calls, also on branches that it has not taken.
	commands []string
}

func scanScript(source string) (s script) {
	if strings.HasPrefix(source, "#!") {
		s.lua = append(s.lua, "#!")
		_, source, _ = strings.Cut(source, "\n")
	}
	tokens := slices.Concat([]string{""}, luaTokens(source), []string{"", ""})
	for i := 1; i < len(tokens)-2; i++ {
		s.lua = append(s.lua, luaFeature(tokens[i-1], tokens[i], tokens[i+1]))
		// Scripts often give redis.call a shorter name, such as rcall.
		if strings.HasSuffix(tokens[i], "call") && tokens[i+1] == "(" {
			s.commands = append(s.commands, commandNamedBy(tokens[i+2]))
		}
	}
	return script{lo.Uniq(lo.Compact(s.lua)), lo.Uniq(lo.Compact(s.commands))}
}

// luaFeature returns what a token adds to Profile.Lua, or "".
func luaFeature(before, token, after string) string {
	if before == "server" {
		before = "redis" // Valkey has the table under both names.
	}
	name := token[1:]
	switch {
	case token[0] == '.' && slices.Contains(luaLibraries[before], name):
		return before + token
	case token[0] == ':' && slices.Contains(luaLibraries["string"], name):
		return "string." + name
	case token[0] == '.' && slices.Contains(replyFields, name):
		return token
	case after == "=" && before != "local" && slices.Contains(replyFields, token):
		return "." + token
	case after != "=" && slices.Contains(luaGlobals, token), slices.Contains(luaConstructs, token):
		return token
	default:
		return ""
	}
}

// isLuaName tells a feature that a script can look up from a construct of the language.
func isLuaName(feature string) bool {
	return !slices.Contains(luaConstructs, feature) && feature[0] != '.'
}

// libraryOf returns "cjson" for "cjson.encode", and "" for what is not in one of Lua's libraries.
func libraryOf(feature string) string {
	if library, _, found := strings.Cut(feature, "."); found && library != "redis" {
		return library
	}
	return ""
}

// commandNamedBy returns the command in a quoted string, or "". It leaves out one that needs a subcommand.
func commandNamedBy(token string) string {
	name := strings.Trim(token, `"'`)
	if command := find(name); name != token && command != nil && len(command.Subcommands) == 0 {
		return command.Name
	}
	return ""
}
