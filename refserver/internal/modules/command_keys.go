package modules

import "C"

import (
	"strings"
	"syscall"

	"github.com/respgauge/respgauge/internal/catalog"
	"github.com/respgauge/respgauge/refserver/internal/engine"
)

// unknownAccess is assumed of a key whose use a module does not declare.
var unknownAccess = []string{"RW", "access", "update"}

// keyFlagNames are in the order of the bits of REDISMODULE_CMD_KEY_RO and its like.
var keyFlagNames = []string{
	"RO", "RW", "OW", "RM", "access", "update", "insert", "delete", "not_key", "incomplete", "variable_flags",
}

func keyFlags(bits uint64) (flags []string) {
	for i, name := range keyFlagNames {
		if bits&(1<<i) != 0 {
			flags = append(flags, name)
		}
	}
	return flags
}

// ask has the command's function describe a request, without running it.
func (c *command) ask(question purpose, request [][]byte) *context {
	ctx := c.newContext()
	ctx.purpose, ctx.request = question, request
	if !c.unloaded && c.function != 0 {
		_, _ = ctx.run(c.function, request) // A lacking function is in the log.
	}
	return ctx
}

func (c *command) findKeys(request [][]byte) []catalog.Key {
	return c.ask(forKeyPositions, request).positions
}

func (ctx *context) declareKey(position int32, flags []string) {
	if position > 0 && int(position) < len(ctx.request) {
		ctx.positions = append(ctx.positions, catalog.Key{Position: int(position), Spec: &catalog.KeySpec{Flags: flags}})
	}
}

//export apiIsKeysPositionRequest
func apiIsKeysPositionRequest(ref contextRef) int32 {
	return cBool(ref.get().purpose == forKeyPositions)
}

//export apiKeyAtPos
func apiKeyAtPos(ref contextRef, position int32) { ref.get().declareKey(position, unknownAccess) }

//export apiKeyAtPosWithFlags
func apiKeyAtPosWithFlags(ref contextRef, position, flags int32) {
	ref.get().declareKey(position, keyFlags(uint64(flags)))
}

// commandInfo has the layout of RedisModuleCommandInfo.
type commandInfo struct {
	version     uintptr // of an infoVersion
	_, _, since cText
	_           uintptr
	tips        cText
	arity       int32
	keySpecs    uintptr
}

type infoVersion struct {
	_              int32
	_, keySpecSize uintptr
}

// keySpecInfo has the layout of RedisModuleCommandKeySpec.
type keySpecInfo struct {
	_         cText
	flags     uint64
	beginType int32
	begin     struct {
		keyword   cText // or an int32, the index
		startFrom int32
	}
	findType int32
	find     [3]int32
}

// The values of beginType and findType.
const (
	beginAtIndex, beginAtKeyword         = 2, 3
	findOneKey, findInRange, findByCount = 0, 2, 3
)

func (k *keySpecInfo) convert() catalog.KeySpec {
	spec := catalog.KeySpec{Flags: keyFlags(k.flags), Begin: "unknown", Find: "unknown"}
	switch k.beginType {
	case beginAtIndex:
		spec.Begin, spec.Index = "index", int(int32(k.begin.keyword))
	case beginAtKeyword:
		spec.Begin, spec.Keyword, spec.StartFrom = "keyword", k.begin.keyword.String(), int(k.begin.startFrom)
	}
	a, b, c := int(k.find[0]), int(k.find[1]), int(k.find[2])
	switch k.findType {
	case findOneKey:
		spec.Find, spec.KeyStep = "range", 1
	case findInRange:
		spec.Find, spec.LastKey, spec.KeyStep, spec.Limit = "range", a, max(b, 1), c
	case findByCount:
		spec.Find, spec.KeyNumIndex, spec.FirstKey, spec.KeyStep = "keynum", a, b, max(c, 1)
	}
	return spec
}

// Of what a module tells, this keeps what the server acts on, and no prose.
//
//export apiSetCommandInfo
func apiSetCommandInfo(ref commandRef, address uintptr) status {
	c, info := commands.get(ref), at[commandInfo](address)
	if c == nil || info.version == 0 {
		return fail(syscall.EINVAL)
	}
	c.spec.Since, c.spec.Tips = info.since.String(), strings.Fields(info.tips.String())
	if info.arity != 0 {
		c.spec.Arity = int(info.arity)
	}
	if info.keySpecs == 0 {
		return ok
	}
	c.spec.KeySpecs = nil
	size := at[infoVersion](info.version).keySpecSize
	for next := info.keySpecs; at[keySpecInfo](next).beginType != 0; next += size {
		c.spec.KeySpecs = append(c.spec.KeySpecs, at[keySpecInfo](next).convert())
	}
	return ok
}

// The flags of ChannelAtPosWithFlags.
const (
	channelIsPattern = 1 << iota
	channelPublished
	channelSubscribed
)

func (c *command) findChannels(request [][]byte) []engine.Channel {
	return c.ask(forChannelPositions, request).channels
}

//export apiIsChannelsPositionRequest
func apiIsChannelsPositionRequest(ref contextRef) int32 {
	return cBool(ref.get().purpose == forChannelPositions)
}

// Leaving a channel needs no permission.
//
//export apiChannelAtPosWithFlags
func apiChannelAtPosWithFlags(ref contextRef, position, flags int32) {
	ctx := ref.get()
	if position > 0 && int(position) < len(ctx.request) && flags&(channelPublished|channelSubscribed) != 0 {
		ctx.channels = append(ctx.channels, engine.Channel{Position: int(position), IsPattern: flags&channelIsPattern != 0})
	}
}
