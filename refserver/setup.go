package refserver

import (
	"cmp"
	"fmt"
	"io"
	"log/slog"
	"os"
	"runtime/debug"
	"strings"

	"github.com/respgauge/respgauge/refserver/internal/config"
	"github.com/respgauge/respgauge/refserver/internal/engine"
)

var logLevels = map[string]slog.Level{
	"debug":   slog.LevelDebug,
	"verbose": slog.LevelDebug,
	"notice":  slog.LevelInfo,
	"warning": slog.LevelWarn,
	"nothing": slog.LevelError + 1,
}

func newEngine(cfg *config.Config, asSentinel bool, log io.Writer, version string) (*engine.Server, error) {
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
	core, err := engine.New(cfg, slog.New(slog.NewTextHandler(log, &slog.HandlerOptions{Level: &level})), handlers())
	if err != nil {
		return nil, err
	}
	core.Release = cmp.Or(version, "devel")
	return core, setMode(core, asSentinel)
}

func startEngine(core *engine.Server) (addrs []string, err error) {
	core.Hooks.Started = append(core.Hooks.Started, func() error {
		addrs = core.Addrs()
		core.Log.Info("Ready to accept connections", "on", strings.Join(addrs, " "), "dir", core.Config.Dir)
		return nil
	})
	err = core.Start()
	return addrs, err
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
func moduleVersion() string {
	if info, known := debug.ReadBuildInfo(); known {
		for _, module := range info.Deps {
			if module.Path == "github.com/respgauge/respgauge" {
				return module.Version
			}
		}
	}
	return ""
}
