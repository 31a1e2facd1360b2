package target

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/respgauge/respgauge/internal/endpoint"
	"github.com/respgauge/respgauge/internal/launch"
	"github.com/respgauge/respgauge/internal/resp"
	"github.com/respgauge/respgauge/internal/secret"
)

// spec is a parsed target argument.
type spec struct {
	name      string
	endpoint  endpoint.Endpoint
	port      int // of a launched server, or 0 for any
	launcher  launch.Launcher
	isolated  bool // a launched server that shares no port or file with the user
	vouched   bool // its isolation needs no confirming: it is ref, or of a kind that has been judged
	isSibling bool // it is of the kind of a server that has been found disposable
}

var targetForm = regexp.MustCompile(`^(ref$|launch:|[a-zA-Z+]+://|[^/]*:\d+$)`)

// Is reports whether an argument has the form of a target, for the commands
// that also take file names.
func Is(arg string) bool {
	return targetForm.MatchString(arg)
}

func parse(arg string, options Options) (spec, error) {
	given := endpoint.Endpoint{Network: "tcp", DB: options.DB, User: options.User, Password: options.Password}
	if arg == Ref {
		if options.Ref == nil {
			return spec{}, errors.New("ref: no launcher for the reference server was given")
		}
		return spec{name: Ref, endpoint: endpoint.Endpoint{Network: "tcp", DB: options.DB}, launcher: options.Ref, isolated: true, vouched: true}, nil
	}
	line, isLaunch := strings.CutPrefix(arg, launch.Scheme)
	if !isLaunch {
		given.TLS = options.TLS
		remote, name, err := endpoint.Parse(arg, given)
		return spec{name: name, endpoint: remote}, err
	}
	words, err := resp.Split(line)
	if err != nil {
		return spec{}, fmt.Errorf("launch: %w in the command", err)
	}
	if len(words) == 0 {
		return spec{}, errors.New("launch: needs a command, such as 'launch:redis-server --bind 127.0.0.1 --port {port} --dir {dir}'")
	}
	command := launch.Command(words)
	given.Password = cmp.Or(given.Password, command.Option("--requirepass"))
	given.Secrets = command.Secrets()
	name := launch.Command(secret.HideInLaunch(command, options.Password)).String()
	return spec{name: name, endpoint: given, launcher: command, isolated: command.Isolated()}, nil
}
