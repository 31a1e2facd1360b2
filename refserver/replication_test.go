package refserver

import (
	"bytes"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/respgauge/respgauge/internal/rdb"
	"github.com/respgauge/respgauge/internal/realservers"
	"github.com/respgauge/respgauge/internal/resp"
)

func TestReplicaResumesAfterABreakAtAnyByte(t *testing.T) {
	replicateUnderWrites(t, Test(t, replicating...).Addr(), Test(t, replicating...).Addr(), 3)
}

// actor is a primary whose every byte the test chooses.
type actor struct {
	t        *testing.T
	listener net.Listener
	log      lockedBuffer
}

type lockedBuffer struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (b *lockedBuffer) Write(data []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(data)
}

func (b *lockedBuffer) has(text string) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return strings.Contains(b.text.String(), text)
}

var streamID = strings.Repeat("ab", 20)

// followActor starts a server with one key of its own, and points it at an actor.
func followActor(t *testing.T, args ...string) (*actor, *Server, *session) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	t.Cleanup(func() { listener.Close() })
	a := &actor{t: t, listener: listener}
	s, err := Start(Options{Args: append(args, "--hz", "100"), Log: &a.log})
	check(t, err)
	t.Cleanup(s.Kill)
	c := connect(t, s.Addr())
	c.given("SET own 1", "REPLICAOF "+hostAndPort(listener.Addr().String()))
	return a, s, c
}

// accept answers the handshake, and returns the link once PSYNC has come as expected.
func (a *actor) accept(psync string) *session {
	a.t.Helper()
	socket, err := a.listener.Accept()
	check(a.t, err)
	for link := newSession(a.t, socket); ; link.write("+OK\r\n") {
		request, err := link.Receive()
		check(a.t, err)
		if line := strings.Join(request.Texts(), " "); line == psync {
			return link
		} else if strings.HasPrefix(line, "PSYNC") {
			a.t.Fatalf("got %s, want %s", line, psync)
		}
	}
}

// fullResync is a primary's whole answer, with one key in a database.
func fullResync(t *testing.T, db int) string {
	var file bytes.Buffer
	out := rdb.NewEncoder(&file, rdb.EncoderOptions{})
	out.Database(db, 1, 0)
	check(t, out.Key(rdb.Entry{DB: db, Key: []byte("sent"), Value: rdb.String("value")}))
	check(t, out.Close())
	return fmt.Sprintf("\n+FULLRESYNC %s 100\r\n\n$%d\r\n%s", streamID, file.Len(), &file)
}

func spellCommands(lines ...string) (wire string) {
	for _, line := range lines {
		wire += string(resp.AppendCommand(nil, strings.Fields(line)...))
	}
	return wire
}

func TestReplicaKeepsItsDataIfTheSnapshotIsNoGood(t *testing.T) {
	sound := fullResync(t, 0)
	for cause, answer := range map[string]string{
		"broke off":                     sound[:len(sound)-20],
		"checksum":                      strings.Replace(sound, "value", "valve", 1),
		"raise the databases directive": fullResync(t, 16),
		"NOAUTH":                        "-NOAUTH Authentication required.\r\n",
		"never had":                     "+CONTINUE\r\n",
	} {
		a, _, c := followActor(t)
		link := a.accept("PSYNC ? -1")
		link.write(answer)
		check(t, link.socket.(*net.TCPConn).CloseWrite())
		eventually(t, cause+" in the log", func() bool { return a.log.has(cause) })
		c.expect("KEYS *", "*1\r\n$3\r\nown")
		if files, _ := os.ReadDir(c.do("CONFIG GET dir").Field("dir").Text); len(files) > 0 {
			t.Errorf("%s: it left %v", cause, files)
		}
	}
}

func TestReplicaAppliesATransactionWholeOrNotAtAll(t *testing.T) {
	a, _, c := followActor(t)
	link, applied := a.accept("PSYNC ? -1"), spellCommands("INCR n")
	link.write(fullResync(t, 0) + applied + spellCommands("MULTI", "INCR n", "SELECT 3"))
	c.awaitInfo("master_repl_offset", strconv.Itoa(100+len(applied)))
	check(t, link.socket.Close())
	link = a.accept(fmt.Sprint("PSYNC ", streamID, " ", 101+len(applied)))
	c.expect("GET n", "$1\r\n1")
	link.write("+CONTINUE\r\n" + spellCommands("MULTI", "INCR n", "SELECT 3", "INCR n", "EXEC"))
	c.awaitInfo("db3", "keys=1,expires=0,avg_ttl=0,subexpiry=0")
	c.expect("GET n", "$1\r\n2")
}

func TestReplicaFacedWithACommandThatFails(t *testing.T) {
	passed := spellCommands("MULTI", "INCR sent", "EXEC", "BLPOP list 0", "SET after 1")
	for _, obstacle := range []string{spellCommands("SELECT 99"), spellCommands("MULTI", "SET beyond 1", "NOSUCH", "EXEC")} {
		a, _, c := followActor(t)
		a.accept("PSYNC ? -1").write(fullResync(t, 0) + passed + obstacle + spellCommands("SET beyond 1"))
		a.accept(fmt.Sprint("PSYNC ", streamID, " ", 101+len(passed)))
		c.expect("MGET after beyond", "*2\r\n$1\r\n1\r\n$-1")
		c.awaitInfo("unexpected_error_replies", "2")
	}

	a, s, _ := followActor(t, "--propagation-error-behavior", "panic")
	a.accept("PSYNC ? -1").write(fullResync(t, 0) + spellCommands("INCR sent"))
	check(t, s.Wait())
	if !a.log.has("not an integer") {
		t.Error("the log does not say why the server stopped")
	}
}

func TestReplicaHangsUpOnASilentPrimary(t *testing.T) {
	t.Parallel()
	a, _, _ := followActor(t, "--repl-timeout", "1")
	eventually(t, "the timeout in the log", func() bool { return a.log.has("longer than repl-timeout") })
}

func TestMasterauthReachesNoLog(t *testing.T) {
	a, _, _ := followActor(t, "--masterauth", "hunter2")
	socket, err := a.listener.Accept()
	check(t, err)
	newSession(t, socket).write("+PONG\r\n-ERR unknown command 'AUTH', with args beginning with: 'hunter2'\r\n")
	eventually(t, "the refusal in the log", func() bool { return a.log.has("masterauth") })
	if a.log.has("hunter2") {
		t.Error("the log has the password")
	}
}

func TestFullResyncInvalidatesClientCaches(t *testing.T) {
	a, _, c := followActor(t)
	c.given("HELLO 3", "CLIENT TRACKING ON", "GET own")
	a.accept("PSYNC ? -1").write(fullResync(t, 0))
	if push, err := c.Receive(); err != nil || push.Kind != resp.Push || !push.Items[1].IsNull() {
		t.Fatalf("got %v, %v", push, err)
	}
}

func TestReplicaOverItsLimitDuringTheSnapshotIsCutOff(t *testing.T) {
	s := Test(t, "--rdb-key-save-delay", "60000000", "--client-output-buffer-limit", "replica 2mb 0 0")
	c := connect(t, s.Addr())
	c.given("SET k v")
	connect(t, s.Addr()).given("PSYNC ? -1")
	for _, replicas := range []string{"1", "0"} {
		c.given("SET k " + strings.Repeat("x", 1<<20))
		c.awaitInfo("connected_slaves", replicas)
	}
	c.awaitInfo("client_output_buffer_limit_disconnections", "1")
}

func TestConfigRewriteRecordsTheRole(t *testing.T) {
	dir, primary := t.TempDir(), Test(t)
	file := filepath.Join(dir, "redis.conf")
	check(t, os.WriteFile(file, nil, 0o600))
	_, c := startIn(t, dir, file)
	for _, address := range []string{hostAndPort(primary.Addr()), "NO ONE"} {
		c.given("REPLICAOF "+address, "CONFIG REWRITE")
		text, err := os.ReadFile(file)
		check(t, err)
		if bytes.Contains(text, []byte("replicaof "+hostAndPort(primary.Addr()))) == (address == "NO ONE") {
			t.Errorf("after REPLICAOF %s, the file is:\n%s", address, text)
		}
	}
}

// overTLS returns the directives of a node that shows and trusts one new certificate.
func overTLS(t *testing.T) []string {
	certFile, keyFile := realservers.Certificate(t)
	return []string{"--tls-replication", "yes", "--tls-cert-file", certFile, "--tls-key-file", keyFile, "--tls-ca-cert-file", certFile}
}

func TestReplicationOverTLS(t *testing.T) {
	trusted, port := overTLS(t), freePort(t)
	primary := connect(t, Test(t, slices.Concat(replicating, trusted, []string{"--tls-port", port})...).Addr())
	replica := connect(t, Test(t, slices.Concat(replicating, trusted)...).Addr())
	replica.follow("127.0.0.1:" + port)
	primary.given("SET k v")
	primary.expect("WAIT 1 0", ":1")
	replica.catchUpWith(primary)

	var log lockedBuffer
	stranger, err := Start(Options{Args: append(overTLS(t), "--replicaof", "127.0.0.1", port), Log: &log})
	check(t, err)
	defer stranger.Kill()
	eventually(t, "the refusal of the primary's certificate", func() bool { return log.has("unknown authority") })
}

// slowLog holds up a script that logs.
type slowLog struct{ delay time.Duration }

func (l slowLog) Write(line []byte) (int, error) {
	if bytes.Contains(line, []byte("a script says")) {
		time.Sleep(l.delay)
	}
	return len(line), nil
}

func TestAReplicaLoadsALibraryHoweverLongThatTakes(t *testing.T) {
	t.Parallel()
	slow, err := Start(Options{Args: replicating, Log: slowLog{550 * time.Millisecond}})
	check(t, err)
	defer slow.Kill()
	address := Test(t, replicating...).Addr()
	primary, replica := connect(t, address), connect(t, slow.Addr())
	replica.follow(address)
	primary.given("SET k v", `FUNCTION LOAD "#!lua name=l\nredis.log(redis.LOG_WARNING, 'slow') for i = 1, 30000 do end `+
		`redis.register_function{function_name = 'f', callback = function() return 1 end, flags = {'no-writes'}}"`)
	replica.catchUpWith(primary)
	replica.expect("FCALL_RO f 0", ":1")
}
