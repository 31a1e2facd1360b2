package modules

import "C"

import (
	"bytes"
	"strings"
	"syscall"
	"unsafe"

	"github.com/respgauge/respgauge/refserver/internal/engine"
)

// modifiers are the letters of a format that take no argument.
type modifiers string

func (m modifiers) has(letter rune) bool { return strings.ContainsRune(string(m), letter) }

func (m modifiers) withheld() (audience engine.Audience) {
	if m.has('A') {
		audience |= engine.AOF
	}
	if m.has('R') {
		audience |= engine.Replicas
	}
	return audience
}

// readRequest copies a command's arguments, as a format describes them. It
// returns nil for a format that it does not know.
func readRequest(name, format cText, args cArguments) (request [][]byte, m modifiers) {
	request = [][]byte{[]byte(name.String())}
	for _, letter := range format.String() {
		switch letter {
		case 'c':
			request = append(request, []byte(cText(args.pointer()).String()))
		case 's':
			request = append(request, bytes.Clone(stringRef(args.pointer()).view()))
		case 'b':
			text := cText(args.pointer())
			request = append(request, append([]byte{}, text.view(args.pointer())...))
		case 'l':
			request = append(request, engine.IntArg(args.longLong()))
		case 'v':
			first := at[stringRef](args.pointer())
			for _, s := range unsafe.Slice(first, args.pointer()) {
				request = append(request, bytes.Clone(s.view()))
			}
		case '!', 'A', 'R', '3', '0', 'C', 'S', 'W', 'M', 'E', 'D', 'K':
			m += modifiers(letter)
		default:
			return nil, ""
		}
	}
	return request, m
}

//export callCommand
func callCommand(ref contextRef, name, format cText, args cArguments, failure *int32) replyRef {
	ctx := ref.get()
	request, m := readRequest(name, format, args)
	if request == nil {
		*failure = int32(syscall.EBADF)
		return 0
	}
	client := ctx.newClient(m)
	defer client.Reset()
	command, code, err := ctx.admit(client, request, m)
	*failure = int32(code)
	switch {
	case err != nil && m.has('E'):
		reply := engine.NewReply(false)
		reply.Error(err)
		return ctx.newCallReply(reply.Since(0))
	case err != nil || m.has('D'):
		return 0
	}
	return ctx.newCallReply(client.Run(command, request))
}

// newClient returns the client for one call, which may nest within another.
func (ctx *context) newClient(m modifiers) *engine.Client {
	client := ctx.host.server.NewLocalClient()
	client.DB, client.Withheld = ctx.db, engine.Everyone
	if m.has('!') {
		client.Withheld = ctx.withheld() | m.withheld()
	}
	if ctx.client != nil {
		client.Caller = ctx.client.Principal()
	}
	if m.has('3') || m.has('0') && ctx.reply.RESP3() {
		client.SetProtocol(3)
	}
	return client
}

// withheld are those whom a calling script or module keeps from the effects.
func (ctx *context) withheld() engine.Audience {
	if ctx.call == nil {
		return 0
	}
	return ctx.client.Withheld
}

// admit makes the checks that the modifiers ask for, and gives errno for a refusal.
func (ctx *context) admit(client *engine.Client, request [][]byte, m modifiers) (*engine.Command, syscall.Errno, error) {
	server := ctx.host.server
	command, err := server.Commands.Resolve(request)
	switch {
	case command == nil:
		return nil, syscall.ENOENT, err
	case err != nil:
		return nil, syscall.EINVAL, err
	}
	// A log or a primary has decided already where its keys belong.
	isReplayed := server.Loading() || ctx.call != nil && ctx.client.Is(engine.Primary)
	failed, err := client.Admit(command, request,
		engine.Scriptable.If(m.has('S')), engine.NoGrowth.If(m.has('M') && server.OverMemory()), engine.NoWrite.If(m.has('W')),
		engine.HasCaller.If(m.has('C')), engine.Permitted.If(m.has('C')), engine.Guarded.If(m.has('S')), engine.Routed.If(!isReplayed))
	if failed == engine.Scriptable {
		err = engine.Errorf("command '%s' is not allowed on script mode", command.Name)
	}
	return command, errnos[failed], err
}

// errnos are what a module is told of the check that refused its command.
var errnos = map[engine.Check]syscall.Errno{
	engine.Scriptable: syscall.ESPIPE, engine.Guarded: syscall.ESPIPE,
	engine.NoGrowth: syscall.ENOSPC, engine.NoWrite: syscall.ENOSPC,
	engine.HasCaller: syscall.ENOTSUP, engine.Permitted: syscall.EACCES, engine.Routed: syscall.EPERM,
}

//export replicateCommand
func replicateCommand(ref contextRef, name, format cText, args cArguments) status {
	ctx := ref.get()
	request, m := readRequest(name, format, args)
	if request == nil || ctx.host.server.Commands.Find(name.String()) == nil {
		return failed
	}
	ctx.host.server.Propagate(ctx.db.ID, ctx.withheld()|m.withheld(), request)
	return ok
}

//export apiReplicateVerbatim
func apiReplicateVerbatim(ref contextRef) status {
	ctx := ref.get()
	if ctx.request == nil {
		return failed
	}
	ctx.host.server.Propagate(ctx.db.ID, ctx.withheld(), ctx.request)
	return ok
}
