package apps

import (
	"crypto/sha1"
	"encoding/hex"
	"hash/maphash"
	"maps"
	"slices"
	"strings"

	"github.com/respgauge/respgauge/internal/catalog"
	"github.com/respgauge/respgauge/internal/display"
)

// The patterns that need no type. The others read like "expiring hash" and "watched list".
const (
	resp3              = "RESP3"
	lowerCase          = "names in lower case"
	upperDigest        = "digests in upper case"
	emptyKey           = "empty key"
	mixedTypes         = "keys that change type"
	mixedSubscriptions = "channels and patterns on one connection"
	// undeclaredKeys are those that a script uses and is not passed.
	undeclaredKeys = "undeclared keys"

	expiring = "expiring "
	watched  = "watched "
)

const (
	// mostRemembered bounds each of a recorder's tables of keys, clients, scripts and
	// wordings, so that its memory does not grow with the log.
	mostRemembered = 1 << 16
	// scriptClient is what MONITOR calls the sender of a script's commands.
	scriptClient = "lua"
)

// recorder gathers the facts of requests.
type recorder struct {
	forms    map[Form]bool
	lua      map[string]bool
	patterns map[string]bool

	inMulti map[string]bool
	// subscribed has the command with which each client last subscribed.
	subscribed map[string]string
	// scripts are held by digest. One whose text has not been seen is nil.
	scripts map[string]*script
	// keys are held by their hashes, as a key can be large.
	keys map[uint64]keyState
	seed maphash.Seed
	// declared are the keys of the latest script.
	declared map[string]bool
	wordings *wordings
}

// keyState is what requests have shown of a key.
type keyState struct {
	group                 string
	isExpiring, isWatched bool
}

func newRecorder(known *wordings) *recorder {
	return &recorder{
		forms: map[Form]bool{}, lua: map[string]bool{}, patterns: map[string]bool{},
		inMulti: map[string]bool{}, subscribed: map[string]string{},
		scripts: map[string]*script{}, keys: map[uint64]keyState{}, seed: maphash.MakeSeed(),
		wordings: known,
	}
}

// remember starts a table afresh when it is full. What matters in traffic comes again.
func remember[K comparable, V any](table map[K]V, key K, value V) {
	if len(table) >= mostRemembered {
		clear(table)
	}
	table[key] = value
}

// add records a client's request, and returns its form and the facts of the script in it.
func (r *recorder) add(client string, request []string) (Form, script) {
	command := find(request...)
	if command == nil {
		// The arguments of a module's command cannot be told from its options.
		form := Form{Command: strings.ToLower(request[0])}
		r.forms[form] = true
		return form, script{}
	}
	form := Form{command.Name, r.wordings.of(command, request), r.contextOf(client, command.Name)}
	r.forms[form] = true
	if request[0] != strings.ToUpper(request[0]) {
		r.patterns[lowerCase] = true
	}
	r.followSubscriptions(client, command.Name)
	if command.Name == "hello" && len(request) > 1 && request[1] == "3" {
		r.patterns[resp3] = true
	}
	for _, key := range catalog.Keys(command, request) {
		r.followKey(command, form, request[key.Position])
	}
	r.followDeclarations(command, form, request)
	return form, r.followScript(command, request)
}

// contextOf also follows the client into and out of a transaction.
func (r *recorder) contextOf(client, command string) Context {
	switch {
	case client == scriptClient:
		return InScript
	case command == "multi":
		remember(r.inMulti, client, true)
	case command == "exec" || command == "discard" || command == "reset":
		delete(r.inMulti, client)
	case r.inMulti[client]:
		return InMulti
	}
	return Direct
}

func (r *recorder) followSubscriptions(client, command string) {
	if command != "subscribe" && command != "psubscribe" {
		return
	}
	if before := r.subscribed[client]; before != "" && before != command {
		r.patterns[mixedSubscriptions] = true
	}
	remember(r.subscribed, client, command)
}

var (
	typedGroups   = strings.Fields("string list hash set sorted-set stream")
	setsExpiry    = strings.Fields("expire pexpire expireat pexpireat setex psetex")
	expiryOptions = strings.Fields("EX PX EXAT PXAT")
)

func (r *recorder) followKey(command *catalog.Command, form Form, key string) {
	if key == "" {
		r.patterns[emptyKey] = true
	}
	hash := maphash.String(r.seed, key)
	if command.Name == "del" || command.Name == "unlink" {
		delete(r.keys, hash)
		return
	}
	before := r.keys[hash]
	state := before
	if slices.Contains(typedGroups, command.Group) {
		state.group = command.Group
	}
	state.isWatched = state.isWatched || command.Name == "watch"
	state.isExpiring = state.isExpiring || slices.Contains(setsExpiry, command.Name) || command.Group == "string" && hasExpiryOption(form)
	if state == before {
		return
	}
	remember(r.keys, hash, state)
	if before.group != "" && before.group != state.group {
		r.patterns[mixedTypes] = true
	}
	if state.group != "" && state.isExpiring {
		r.patterns[expiring+state.group] = true
	}
	if state.group != "" && state.isWatched {
		r.patterns[watched+state.group] = true
	}
}

func hasExpiryOption(form Form) bool {
	return slices.ContainsFunc(form.options(), func(option string) bool { return slices.Contains(expiryOptions, option) })
}

func (r *recorder) followDeclarations(command *catalog.Command, form Form, request []string) {
	if runsScript(command.Name) {
		r.declared = map[string]bool{}
	} else if form.Context != InScript || r.declared == nil {
		return
	}
	for _, key := range catalog.Keys(command, request) {
		if name := request[key.Position]; runsScript(command.Name) {
			r.declared[name] = true
		} else if !r.declared[name] {
			r.patterns[undeclaredKeys] = true
		}
	}
}

func (r *recorder) followScript(command *catalog.Command, request []string) script {
	if !command.Accepts(len(request)) {
		return script{}
	}
	switch command.Name {
	case "eval", "eval_ro":
		return r.addScript(request[1])
	case "script|load", "function|load":
		return r.addScript(request[len(request)-1])
	case "evalsha", "evalsha_ro":
		digest := strings.ToLower(request[1])
		if digest != request[1] {
			r.patterns[upperDigest] = true
		}
		if len(digest) == hex.EncodedLen(sha1.Size) && r.scripts[digest] == nil {
			remember(r.scripts, strings.Clone(digest), nil)
		}
	}
	return script{}
}

func (r *recorder) addScript(source string) script {
	sum := sha1.Sum([]byte(source))
	digest := hex.EncodeToString(sum[:])
	if known := r.scripts[digest]; known != nil {
		return *known
	}
	facts := scanScript(source)
	remember(r.scripts, digest, &facts)
	for _, feature := range facts.lua {
		r.lua[feature] = true
	}
	for _, command := range facts.commands {
		r.forms[Form{Command: command, Context: InScript}] = true
	}
	return facts
}

func (r *recorder) profile() *Profile {
	p := &Profile{
		Forms:    slices.SortedFunc(maps.Keys(r.forms), compareForms),
		Lua:      slices.Sorted(maps.Keys(r.lua)),
		Patterns: slices.Sorted(maps.Keys(r.patterns)),
	}
	unread := 0
	for _, known := range r.scripts {
		if known == nil {
			unread++
		}
	}
	if unread > 0 {
		p.Unseen = append(p.Unseen, "the Lua of scripts that the log has only by digest ("+display.Number(unread)+")")
	}
	if (p.sends("fcall") || p.sends("fcall_ro")) && !p.sends("function|load") {
		p.Unseen = append(p.Unseen, "the Lua of functions that the log does not load")
	}
	return p
}
