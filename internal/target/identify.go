package target

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/respgauge/respgauge/internal/identity"
	"github.com/respgauge/respgauge/internal/launch"
	"github.com/respgauge/respgauge/internal/resp"
	"github.com/respgauge/respgauge/internal/runkeys"
	"github.com/respgauge/respgauge/internal/slots"
)

// Info asks the target, or another node if one is named, for its INFO.
func (t *Target) Info(ctx context.Context, node string, sections ...string) (resp.Info, error) {
	reply, err := t.endpoint.Ask(ctx, node, append([]string{"INFO"}, sections...)...)
	return resp.ParseInfo(reply), err
}

// Settings returns those of the named settings that CONFIG GET tells. Before Redis 7
// it takes one name at a time.
func (t *Target) Settings(ctx context.Context, names ...string) map[string]string {
	settings := map[string]string{}
	conn, err := t.endpoint.Control(ctx, "")
	if err != nil {
		return settings
	}
	defer conn.Close()
	for _, name := range names {
		reply, err := conn.Must("CONFIG", "GET", name)
		if err != nil {
			break
		}
		if len(reply.Items) > 0 {
			settings[name] = t.Redact(reply.Field(name).Text)
		}
	}
	return settings
}

// ClockSkew returns how far the server's clock is ahead, or 0 if it has no TIME.
func (t *Target) ClockSkew(ctx context.Context) time.Duration {
	reply, _ := t.inquire(ctx, "TIME", nil)
	if len(reply.Items) != 2 {
		return 0
	}
	seconds, _ := resp.ParseInt(reply.Items[0].Text)
	micros, _ := resp.ParseInt(reply.Items[1].Text)
	return time.Until(time.Unix(seconds, micros*int64(time.Microsecond)))
}

func (t *Target) identify(ctx context.Context, directives []string) error {
	if err := t.ping(ctx); err != nil {
		return err
	}
	reply, err := t.inquire(ctx, "INFO", directives)
	if err != nil {
		return err
	}
	t.Identity = identity.Of(resp.ParseInfo(reply))
	if reply.IsError() {
		hello, _ := t.inquire(ctx, "HELLO 2", directives) // Unanswered, it leaves the server unidentified.
		t.Identity = identity.OfHello(hello)
	}
	t.nodes.IsCluster = t.Cluster
	if t.Keys == 0 {
		// Not every server lists its keys in INFO.
		if reply, err = t.inquire(ctx, "DBSIZE", directives); err != nil && t.Launched != nil {
			return err
		}
		t.Keys = reply.Int
	}
	t.LocalPrefix = t.Prefix
	if t.Cluster {
		nodes, _ := t.endpoint.Ask(ctx, "", "CLUSTER", "NODES") // Unanswered, it leaves any tag as good as another.
		t.LocalPrefix += slots.LocalTag(nodes)
	}
	return nil
}

// takeCensus fails only if a launched server, which may die or hang over a command
// that it lacks, cannot be started again.
func (t *Target) takeCensus(ctx context.Context, spec spec, directives []string) error {
	switch err := identity.TakeCensus(ctx, &t.Identity, t.nodes, runkeys.ShownPrefix); {
	case t.Launched == nil || ctx.Err() != nil:
		return ctx.Err()
	case resp.HungUp(err):
		return t.Launched.Revive(ctx, directives)
	case spec.isolated && t.Keys == 0 && errors.Is(err, os.ErrDeadlineExceeded):
		return t.Restart(ctx, directives...)
	default:
		return nil
	}
}

// inquire sends a command that the server may lack. The reply is empty if it says so
// by hanging up, as a proxy does, or if a launched one dies of it and is revived.
func (t *Target) inquire(ctx context.Context, command string, directives []string) (resp.Value, error) {
	conn, err := t.endpoint.Control(ctx, "")
	if err != nil {
		return resp.Value{}, err
	}
	defer conn.Close()
	reply, err := conn.Do(strings.Fields(command)...)
	switch {
	case err == nil || ctx.Err() != nil:
		return reply, err
	case resp.HungUp(err) && (t.Launched == nil || !t.Launched.EndsWithin(launch.LastBreath)) && t.ping(ctx) == nil:
		if command == "INFO" {
			t.mayBeProxy = true
		}
		return resp.Value{}, nil
	case resp.HungUp(err) && t.Launched != nil:
		t.isFragile = true
		return resp.Value{}, t.Launched.Revive(ctx, directives)
	default:
		return reply, fmt.Errorf("%w %s (%w); for a command that it lacks, a server replies -ERR unknown command", errUnanswered, command, err)
	}
}

// reasonToSpare says why a launched server may be on the user's data, or returns "".
func (t *Target) reasonToSpare(ctx context.Context, spec spec) string {
	switch {
	case !spec.isolated:
		return "it is not launched on {port} and --dir {dir} alone"
	case t.Keys > 0:
		return "it starts with keys"
	case spec.isSibling:
		return ""
	}
	// A wrapper script or a default can give it a directory unseen. One that is not here is inside a container.
	reply, _ := t.inquire(ctx, "CONFIG GET dir", nil)
	dir, err := filepath.EvalSymlinks(reply.Field("dir").Text)
	own, _ := filepath.EvalSymlinks(t.Launched.Dir)
	isHere := err == nil && filepath.IsAbs(dir)
	switch {
	case isHere && strings.HasPrefix(dir+"/", own+"/"):
		return ""
	case isHere && !spec.vouched:
		return "its dir is " + dir + " and not {dir}"
	case !t.options.Unidentified && t.keysOutliveIt(ctx):
		// INFO proves nothing, since a proxy may pass on what the server behind it says.
		return "its keys outlive it, so it leads to another server"
	default:
		return ""
	}
}

// ping fails unless the server is ready for commands. One that lacks PING, or
// forbids it to this user, may still be tested.
func (t *Target) ping(ctx context.Context) error {
	reply, err := t.endpoint.Ask(ctx, "", "PING")
	var refusal resp.ServerError
	if errors.As(reply.Err(), &refusal) && refusal.Code() != "NOPERM" && !reply.SaysUnknownCommand() {
		return refusal
	}
	if reply.Kind == resp.Array && len(reply.Items) == 1 && reply.Items[0].Text == "PING" {
		return resp.ProtocolError("it echoes what it is sent")
	}
	return err
}
