package target

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"time"

	"github.com/respgauge/respgauge/internal/resp"
)

var (
	// ErrNoSnapshot says that the server refuses SYNC or lacks it.
	ErrNoSnapshot = errors.New("the server gives no snapshot")
	// ErrWouldSave says that SYNC was not sent because of what it might overwrite.
	ErrWouldSave = errors.New("diskless sync is not confirmed, so SYNC may overwrite the server's dump.rdb: pass --allow-save to accept that")
	// ErrTransfer says that a snapshot did not arrive whole, which is no fault in its data.
	ErrTransfer = errors.New("the snapshot transfer broke off")
)

// syncSilence is how many timeouts a transfer may pause. While it prepares a
// snapshot, Redis sends a newline about once a second.
const syncSilence = 3

// Snapshot fetches the server's data as an RDB stream, as a replica would. The
// server forks, so only a user's explicit request may lead here unless the
// target is disposable.
func (t *Target) Snapshot(ctx context.Context, allowSave bool) (io.ReadCloser, error) {
	socket, err := t.DialAsTyped(ctx, Link{})
	if err != nil {
		return nil, t.Explain(err)
	}
	done := closeWith(ctx, socket)
	body, err := t.sync(socket, allowSave || t.Disposable)
	if err != nil {
		done()
		return nil, t.Explain(err)
	}
	return &snapshot{body, done}, nil
}

func (t *Target) sync(socket net.Conn, allowSave bool) (io.Reader, error) {
	conn := resp.NewConn(socket, t.options.Timeout)
	// Any of these may be refused. A broken connection shows at SYNC.
	setting, _ := conn.Do("CONFIG", "GET", "repl-diskless-sync")
	capability, _ := conn.Do("REPLCONF", "capa", "eof")
	if _, err := conn.Do("REPLCONF", "rdb-only", "1"); err != nil {
		return nil, err
	}
	diskless := setting.Field("repl-diskless-sync").Text == "yes" && !capability.IsError()
	if !diskless && !allowSave {
		return nil, ErrWouldSave
	}
	if t.Launched != nil && t.Disposable {
		// Redis would wait five seconds for more replicas.
		_, _ = conn.Do("CONFIG", "SET", "repl-diskless-sync-delay", "0")
	}
	if err := conn.Send("SYNC"); err != nil {
		return nil, err
	}
	return ReadSnapshot(bufio.NewReaderSize(patientReader{socket, syncSilence * t.options.Timeout}, 64<<10))
}

// ReadSnapshot reads the header of a reply to SYNC and returns the RDB stream,
// which comes after its length or before an end mark.
func ReadSnapshot(in *bufio.Reader) (io.Reader, error) {
	var header string
	for header == "" {
		line, err := in.ReadSlice('\n')
		if err != nil {
			return nil, fmt.Errorf("no reply to SYNC: %w", err)
		}
		header = strings.TrimSpace(string(line))
	}
	const markSize = 40
	if mark, found := strings.CutPrefix(header, "$EOF:"); found && len(mark) == markSize {
		return &markedBody{in: in, mark: []byte(mark)}, nil
	}
	if size, valid := resp.ParseInt(header[1:]); header[0] == '$' && valid && size >= 0 {
		return &sizedBody{io.LimitedReader{R: in, N: size}}, nil
	}
	return nil, fmt.Errorf("%w: SYNC gave %s", ErrNoSnapshot, resp.Quote(header))
}

type snapshot struct {
	io.Reader
	done func()
}

func (s *snapshot) Close() error {
	s.done()
	return nil
}

// patientReader bounds each pause, not the whole transfer.
type patientReader struct {
	socket  net.Conn
	silence time.Duration
}

func (r patientReader) Read(p []byte) (int, error) {
	if err := r.socket.SetReadDeadline(time.Now().Add(r.silence)); err != nil {
		return 0, err
	}
	return r.socket.Read(p)
}

// brokeOff hides the cause's identity, so that no reader takes it for the end of a file.
func brokeOff(cause error) error {
	return fmt.Errorf("%w: %s", ErrTransfer, cause.Error())
}

type sizedBody struct {
	io.LimitedReader
}

func (b *sizedBody) Read(p []byte) (int, error) {
	n, err := b.LimitedReader.Read(p)
	if err != nil && b.N > 0 {
		err = brokeOff(err)
	}
	return n, err
}

type markedBody struct {
	in    *bufio.Reader
	mark  []byte
	clear int // buffered bytes known to precede the mark
	ended bool
}

func (b *markedBody) Read(p []byte) (int, error) {
	if b.clear == 0 && !b.ended {
		if _, err := b.in.Peek(len(b.mark)); err != nil {
			return 0, brokeOff(err)
		}
		window, _ := b.in.Peek(b.in.Buffered())
		b.clear = bytes.Index(window, b.mark)
		if b.clear == 0 {
			_, _ = b.in.Discard(len(b.mark))
			b.ended = true
		} else if b.clear < 0 {
			b.clear = len(window) - len(b.mark) + 1
		}
	}
	if b.ended {
		return 0, io.EOF
	}
	n, err := b.in.Read(p[:min(len(p), b.clear)])
	b.clear -= n
	return n, err
}
