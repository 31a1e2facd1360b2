package refserver

import (
	"cmp"
	"fmt"
	"io"
	"log/slog"
	"os"
	"runtime/debug"
	"sync"

	"github.com/respgauge/respgauge/refserver/internal/engine"
)

var logLevels = map[string]slog.Level{
	"debug":   slog.LevelDebug,
	"verbose": slog.LevelDebug,
	"notice":  slog.LevelInfo,
	"warning": slog.LevelWarn,
	"nothing": slog.LevelError + 1,
}

// newEngine gives env its log, and returns the server.
func newEngine(env engine.Environment, asSentinel bool, modules ModuleHost, log io.Writer) (*engine.Server, error) {
	cfg := env.Config
	if err := cfg.CheckHonoured(); err != nil {
		return nil, err
	}
	if name := cfg.LogFile; name != "" {
		log = logFile(cfg.Path(name))
		if _, err := log.Write(nil); err != nil {
			return nil, fmt.Errorf("logfile: %w", err)
		}
	}
	if log == nil {
		log = io.Discard
	}
	var level slog.LevelVar
	cfg.Follow(func() { level.Set(logLevels[cfg.LogLevel]) }, "loglevel")
	env.Log = slog.New(slog.NewTextHandler(log, &slog.HandlerOptions{Level: &level}))
	env.Release = cmp.Or(env.Release, "devel")
	return assemble(env, asSentinel, modules)
}

// logFile is opened for each line, so that it can be rotated at any time.
type logFile string

func (path logFile) Write(line []byte) (int, error) {
	file, err := os.OpenFile(string(path), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o644)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	return file.Write(line)
}

// moduleVersion returns the version that an importing program was built with.
var moduleVersion = sync.OnceValue(func() string {
	if info, known := debug.ReadBuildInfo(); known {
		for _, module := range info.Deps {
			if module.Path == "github.com/respgauge/respgauge" {
				return module.Version
			}
		}
	}
	return ""
})
