// Record writes a profile of each real application to a folder, or of those named after it. It
// records the traffic on Redis, and finds what the application does without by taking that away.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/samber/lo"

	"github.com/respgauge/respgauge/internal/catalog"
	"github.com/respgauge/respgauge/internal/launch"
	"github.com/respgauge/respgauge/internal/realservers"
	"github.com/respgauge/respgauge/internal/resp"
	"github.com/respgauge/respgauge/suites/internal/apps"
	"github.com/respgauge/respgauge/suites/internal/apps/realapps"
	"github.com/respgauge/respgauge/suites/internal/proxy"
)

func main() {
	if err := recordAll(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func recordAll(args []string) error {
	if len(args) == 0 {
		return errors.New("usage: record FOLDER [APPLICATION...]")
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	for _, name := range lo.CoalesceSliceOrEmpty(args[1:], realapps.Names) {
		profile, err := record(ctx, name)
		if err == nil {
			profile.Optional, err = optionalCommands(ctx, profile)
		}
		if err == nil && slices.Contains(profile.Commands(), "info") {
			profile.LeastVersion, err = leastVersion(ctx, name)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		encoded, err := json.MarshalIndent(profile, "", "\t")
		if err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(args[0], name+".json"), append(encoded, '\n'), 0o644); err != nil {
			return err
		}
	}
	return nil
}

// behindProxy calls use with a new Redis, whose requests go through meddle.
func behindProxy(ctx context.Context, meddle proxy.Meddler, use func(*launch.Server) error) error {
	redis, err := realservers.Command("redis-8.8")
	if err != nil {
		return err
	}
	launcher := &proxy.Launcher{Server: redis}
	server, err := launch.Start(ctx, launcher)
	if err != nil {
		return err
	}
	launcher.Meddle(func() proxy.Meddler { return meddle })
	return errors.Join(use(server), server.Close())
}

func record(ctx context.Context, name string) (profile *apps.Profile, err error) {
	var (
		mu     sync.Mutex
		hidden []string
	)
	// MONITOR shows what scripts call, and the proxy shows what MONITOR hides.
	noteHidden := func(request []string) proxy.Change {
		if command := catalog.Find(catalog.Redis88, request); command != nil && command.Has("admin") && command.Name != "monitor" {
			mu.Lock()
			defer mu.Unlock()
			hidden = append(hidden, "0 [0 proxy] "+strings.Join(lo.Map(request, func(word string, _ int) string { return resp.Quote(word) }), " "))
		}
		return proxy.Change{}
	}
	err = behindProxy(ctx, noteHidden, func(server *launch.Server) error {
		var version string
		lines, err := monitor(server.Addr(), func() (err error) {
			version, err = realapps.Run(ctx, name, server.Port)
			return err
		})
		if err != nil {
			return err
		}
		mu.Lock()
		defer mu.Unlock()
		if profile, err = apps.ReadMonitor(strings.NewReader(strings.Join(append(lines, hidden...), "\n"))); err == nil {
			profile.Name, profile.Version = name, version
		}
		return err
	})
	return profile, err
}

// monitor returns the lines of MONITOR while run lasts. The server holds them until they are read.
func monitor(addr string, run func() error) (lines []string, err error) {
	conn, err := resp.Dial(addr, time.Minute)
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	if _, err := conn.Must("MONITOR"); err != nil {
		return nil, err
	}
	const end = "the end of the recording"
	if err := errors.Join(run(), conn.Send("ECHO", end)); err != nil {
		return nil, err
	}
	for {
		line, err := conn.Receive()
		if err != nil || strings.Contains(line.Text, end) {
			return lines, err
		}
		lines = append(lines, line.Text)
	}
}

// runsWith reports whether an application works on a Redis that is meddled with.
func runsWith(ctx context.Context, name, what string, meddle proxy.Meddler) (runs bool, err error) {
	err = behindProxy(ctx, meddle, func(server *launch.Server) error {
		_, err := realapps.Run(ctx, name, server.Port)
		if runs = err == nil; errors.As(err, new(*realapps.Failure)) {
			return ctx.Err()
		}
		return err
	})
	fmt.Printf("%s runs %s: %t\n", name, what, runs)
	return runs, err
}

// optionalCommands refuses each command that is not about data, and then all of CLIENT at once.
func optionalCommands(ctx context.Context, profile *apps.Profile) (optional [][]string, err error) {
	candidates := lo.Filter(profile.Commands(), func(name string, _ int) bool {
		return slices.Contains([]string{"connection", "server"}, catalog.For(catalog.Redis88).Lookup(name).Group)
	})
	ofClient := lo.Filter(candidates, func(name string, _ int) bool { return strings.HasPrefix(name, "client|") })
	for _, set := range append(lo.Chunk(candidates, 1), ofClient) {
		if lo.Every(slices.Concat(optional...), set) {
			continue
		}
		runs, err := runsWith(ctx, profile.Name, "without "+strings.Join(set, ", "), refusing(set))
		if err != nil {
			return nil, err
		}
		if runs {
			optional = append(optional, set)
		}
	}
	return optional, nil
}

func refusing(commands []string) proxy.Meddler {
	return func(request []string) proxy.Change {
		if command := catalog.Find(catalog.Redis88, request); command == nil || !slices.Contains(commands, command.Name) {
			return proxy.Change{}
		}
		return proxy.Answer(func() resp.Value {
			return resp.Value{Kind: resp.Error, Text: "ERR unknown command '" + request[0] + "'"}
		})
	}
}

// leastVersion has INFO give nothing but a version, which also shows that no other field is needed.
func leastVersion(ctx context.Context, name string) (string, error) {
	for _, version := range []string{"3.2.0", "4.0.0", "5.0.0", "6.0.0", "6.2.0", "7.0.0"} {
		runs, err := runsWith(ctx, name, "on version "+version, func(request []string) (change proxy.Change) {
			if strings.EqualFold(request[0], "INFO") {
				change.Reply = func(resp.Value) resp.Value {
					return resp.Value{Kind: resp.Bulk, Text: "# Server\r\nredis_version:" + version + "\r\n"}
				}
			}
			return change
		})
		if runs || err != nil {
			return version, err
		}
	}
	return "", errors.New("it needs more of INFO than redis_version")
}
