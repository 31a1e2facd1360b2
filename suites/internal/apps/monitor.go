package apps

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/respgauge/respgauge/internal/resp"
)

const (
	// longestLine has room for a value of 128 MiB with every byte escaped.
	longestLine = 512 << 20
	// mostForms is a hundred times what an application has.
	mostForms = 10_000
)

var (
	// chatter is what redis-cli and a terminal write around the requests.
	chatter     = regexp.MustCompile(`(?i)^(\+?OK|(\S+> |.*redis-cli.* )?monitor|Error: .*|Warning: .*|\^C.*|\(\d+\.\d+s\))?$`)
	commandName = regexp.MustCompile(`^[A-Za-z_][\w.:-]{0,63}$`)

	errNotMonitor = errors.New(`this is not what MONITOR writes, such as 1700000000.000001 [0 127.0.0.1:50000] "GET" "key"`)
)

// ReadMonitor makes a profile from the output of MONITOR. An error names the line, and quotes nothing of it.
func ReadMonitor(log io.Reader) (*Profile, error) {
	// PowerShell redirects into UTF-16, with a byte order mark.
	lines := bufio.NewScanner(transform.NewReader(log, unicode.BOMOverride(transform.Nop)))
	lines.Buffer(make([]byte, 64<<10), longestLine)
	isEnded := false
	lines.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		size, line, err := bufio.ScanLines(data, atEOF)
		isEnded = size > 0 && data[size-1] == '\n'
		return size, line, err
	})
	r := newRecorder(newWordings())
	number, isCut := 0, false
	for lines.Scan() {
		number++
		err := r.addLine(strings.TrimSpace(lines.Text()), isEnded)
		if isCut = err != nil && !isEnded && len(r.forms) > 0; err != nil && !isCut {
			return nil, fmt.Errorf("line %d: %w", number, err)
		}
	}
	switch err := lines.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return nil, fmt.Errorf("line %d: it is longer than %d MiB", number+1, longestLine>>20)
	case err != nil:
		return nil, err
	case len(r.forms) == 0:
		return nil, errors.New("it has no command: save what `redis-cli MONITOR` prints while the application runs")
	}
	p := r.profile()
	p.AwaitsExpiry = true
	p.Unseen = append(p.Unseen, "what MONITOR hides, such as CONFIG and CLIENT LIST")
	if isCut {
		p.Unseen = append(p.Unseen, fmt.Sprintf("line %d, which is cut off", number))
	}
	// Client libraries send these on connecting, and go on after an error.
	p.Optional = [][]string{{"client|setinfo"}, {"client|capa"}, {"command|docs"}}
	return p, nil
}

func (r *recorder) addLine(line string, isEnded bool) error {
	database, client, quoted, isRequest := cutLine(line)
	if !isRequest {
		if chatter.MatchString(line) {
			return nil
		}
		return errNotMonitor
	}
	request, err := resp.Split(quoted)
	switch {
	case err != nil:
		return err
	case !commandName.MatchString(request[0]):
		return errors.New("its first word is not the name of a command")
	case !isEnded && !r.isWhole(request):
		return errors.New("it is cut off")
	case len(r.forms) > mostForms:
		return fmt.Errorf("the log has over %d different forms of commands", mostForms)
	}
	r.add(client, request)
	if classOf(database) == ordinary {
		// The connection may have chosen it before the log began.
		r.forms[Form{Command: "select"}] = true
	}
	return nil
}

func (r *recorder) isWhole(request []string) bool {
	command := find(request...)
	return command == nil || command.Accepts(len(request)) && r.wordings.of(command, request) != malformed
}

// cutLine takes apart `TIME [DATABASE CLIENT] "WORD"...`. A client can have brackets and
// spaces, as IPv6 and Unix addresses do. Over a raw socket, the line starts with a plus.
func cutLine(line string) (database, client, quoted string, isRequest bool) {
	time, rest, _ := strings.Cut(strings.TrimPrefix(line, "+"), " [")
	end := strings.Index(rest, `] "`)
	if end < 0 || time == "" || strings.Trim(time, "0123456789.") != "" {
		return "", "", "", false
	}
	database, client, _ = strings.Cut(rest[:end], " ")
	return database, strings.Clone(client), rest[end+len("] "):], true
}
