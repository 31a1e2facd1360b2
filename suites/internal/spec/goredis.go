package spec

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/logging"

	"github.com/respgauge/respgauge/internal/guard"
	"github.com/respgauge/respgauge/internal/resp"
	"github.com/respgauge/respgauge/internal/target"
)

// go-redis has one logger for the whole program, on which it would tell of each
// connection that a spec breaks and each change of primary.
func init() { logging.Disable() }

// GoRedis returns a go-redis client in the spec's protocol, and the context to
// call it with. Its commands are recorded and judged like a Client's, so use it
// on the spec's goroutine only. Like target.GoRedis, it must not be a method.
func GoRedis(c *Client) (context.Context, *redis.Client) {
	options := target.GoRedis(c.server.target, c.dialect.protocol)
	options.DisableIdentity = true
	dial := options.Dialer
	options.Dialer = func(ctx context.Context, network, addr string) (net.Conn, error) {
		socket, err := dial(ctx, network, addr)
		if err != nil {
			return nil, c.trial.noteRefusal(err)
		}
		return notingConn{socket, c.trial}, nil
	}
	client := redis.NewClient(options)
	client.AddHook(recorder{c})
	c.trial.closers = append(c.trial.closers, func() { _ = client.Close() })
	return c.trial.ctx, client
}

// SkipIfRefused ends the spec if the guard has stopped a client that was made from
// the options of GoRedis. What then went unanswered is not the server's fault.
func (c *Client) SkipIfRefused() {
	if refusal := c.trial.refusal.Load(); refusal != nil {
		c.trial.skipRefused(refusal)
	}
}

func (t *trial) noteRefusal(err error) error {
	if refusal, isRefusal := errors.AsType[*guard.RefusedError](err); isRefusal {
		t.refusal.Store(refusal)
	}
	return err
}

// notingConn tells a trial of the writes that the guard refuses.
type notingConn struct {
	net.Conn
	trial *trial
}

func (c notingConn) Write(p []byte) (int, error) {
	n, err := c.Conn.Write(p)
	return n, c.trial.noteRefusal(err)
}

// recorder is the go-redis hook that reports to the trial.
type recorder struct {
	client *Client
}

func (recorder) DialHook(next redis.DialHook) redis.DialHook { return next }

func (r recorder) ProcessHook(next redis.ProcessHook) redis.ProcessHook {
	return func(ctx context.Context, command redis.Cmder) error {
		r.before(command)
		err := next(ctx, command)
		r.after(command, err)
		return err
	}
}

func (r recorder) ProcessPipelineHook(next redis.ProcessPipelineHook) redis.ProcessPipelineHook {
	return func(ctx context.Context, commands []redis.Cmder) error {
		for _, command := range commands {
			r.before(command)
		}
		r.client.trial.notePipeline(len(slices.DeleteFunc(slices.Clone(commands), isGreeting)))
		err := next(ctx, commands)
		for _, command := range commands {
			r.after(command, command.Err())
		}
		return err
	}
}

// isGreeting picks out what go-redis sends on connecting, which holds the password.
func isGreeting(command redis.Cmder) bool {
	return command.Name() == "hello" || command.Name() == "auth"
}

func (r recorder) before(command redis.Cmder) {
	if !isGreeting(command) {
		r.client.trial.admit(r.client, requestOf(command))
	}
}

func (r recorder) after(command redis.Cmder, err error) {
	if isGreeting(command) {
		return
	}
	r.client.trial.noteRead(r.client)
	reply := r.client.reply(resp.Value{Kind: resp.Status, Text: command.String()})
	reply.request = requestOf(command)
	switch {
	case errors.As(err, new(*guard.RefusedError)), errors.As(err, new(*resp.TooLargeError)):
		r.client.trial.lose(reply, err)
	case resp.HungUp(err):
		// go-redis opens each connection with HELLO.
		r.client.trial.noteHangUp([]string{"HELLO"}, err)
		r.client.trial.noteHangUp(reply.request, err)
	case errors.As(err, new(redis.Error)) && !errors.Is(err, redis.Nil):
		reply.Value = resp.Value{Kind: resp.Error, Text: err.Error()}
	}
	r.client.trial.observe(r.client, reply)
}

func requestOf(command redis.Cmder) []string {
	request := make([]string, len(command.Args()))
	for i, arg := range command.Args() {
		request[i] = fmt.Sprint(arg)
		if raw, isRaw := arg.([]byte); isRaw {
			request[i] = string(raw)
		}
	}
	return request
}
