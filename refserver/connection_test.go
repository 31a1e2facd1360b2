package refserver

import (
	"crypto/tls"
	"crypto/x509"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/respgauge/respgauge/internal/realservers"
	"github.com/respgauge/respgauge/internal/resp"
)

func TestBadRequestsEndOnlyTheirConnection(t *testing.T) {
	s := Test(t)
	bystander := connect(t, s.Addr())
	for request, cause := range map[string]string{
		"*x\r\n":               "invalid multibulk length",
		"*1\r\n$536870913\r\n": "invalid bulk length",
		"*1\r\n:1\r\n":         "expected '$', got ':'",
		"GET \"a\r\n":          "unbalanced quotes in request",
	} {
		c := connect(t, s.Addr())
		c.write("PING\r\n" + request + "PING\r\n")
		if got, want := c.rest(), "+PONG\r\n-ERR Protocol error: "+cause+"\r\n"; got != want {
			t.Errorf("%q: got %q, want %q", request, got, want)
		}
	}
	browser := connect(t, s.Addr())
	browser.write("POST / HTTP/1.1\r\nHost: a\r\n\r\nSET from http\r\n")
	browser.rest()
	bystander.expect("DBSIZE", ":0")
}

func TestClaimedLengthsCostNoMemory(t *testing.T) {
	const claim = "*2000000000\r\n$500000000\r\nabc"
	s := Test(t)
	observer := connect(t, s.Addr())
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	connect(t, s.Addr()).write(claim)
	observer.awaitInfo("client_recent_max_input_buffer", "28")
	runtime.ReadMemStats(&after)
	if grown := int64(after.HeapSys) - int64(before.HeapSys); grown > 64<<20 {
		t.Errorf("the heap grew by %d bytes", grown)
	}
}

func TestSlowReaderHoldsUpNobodyAndLosesNothing(t *testing.T) {
	const replies = 200
	s, text := Test(t), strings.Repeat("x", 100_000)
	slow, other := connect(t, s.Addr()), connect(t, s.Addr())
	other.given("SET big " + text)
	slow.write(strings.Repeat("GET big\r\n", replies) + "SET done 1\r\n")
	eventually(t, "the last command", func() bool { return other.do("EXISTS done").Int == 1 })
	for range replies {
		if reply, err := slow.Receive(); err != nil || reply.Text != text {
			t.Fatalf("got %d bytes, %v", len(reply.Text), err)
		}
	}
}

func TestBufferLimits(t *testing.T) {
	s := Test(t, "--client-output-buffer-limit", "normal 1mb 0 0", "--client-query-buffer-limit", "1mb")
	observer := connect(t, s.Addr())
	observer.given("SETRANGE big 500000 x")
	connect(t, s.Addr()).write(strings.Repeat("GET big\r\n", 200))
	observer.awaitInfo("client_output_buffer_limit_disconnections", "1")

	_ = connect(t, s.Addr()).Send("SET", "k", strings.Repeat("x", 8<<20)) // The server hangs up part way.
	observer.awaitInfo("client_query_buffer_limit_disconnections", "1")
	observer.expect("EXISTS k", ":0")
	observer.awaitInfo("connected_clients", "1")
}

func TestStrangerThatNeverReadsIsClosed(t *testing.T) {
	s := Test(t, "--requirepass", "x")
	observer := connect(t, s.Addr())
	observer.given("AUTH x")
	_, _ = connect(t, s.Addr()).Write([]byte(strings.Repeat("x\n", 1<<20))) // The server hangs up part way.
	observer.awaitInfo("client_output_buffer_limit_disconnections", "1")
}

func TestMaxclientsAndTimeout(t *testing.T) {
	s := Test(t, "--maxclients", "1", "--hz", "500")
	first := connect(t, s.Addr())
	first.given("PING")
	if got := connect(t, s.Addr()).rest(); got != "-ERR max number of clients reached\r\n" {
		t.Errorf("the second client got %q", got)
	}
	first.given("CONFIG SET timeout 1")
	first.rest()
}

func TestUnixSocket(t *testing.T) {
	s := Test(t, "--port", "0", "--unixsocket", "s", "--unixsocketperm", "700")
	if line := connect(t, s.Addr()).do("CLIENT INFO").Text; !strings.Contains(line, " flags=U ") {
		t.Errorf("CLIENT INFO gave %q", line)
	}
	if info, err := os.Stat(s.Addr()); err != nil || info.Mode().Perm() != 0o700 {
		t.Errorf("the socket is %v, %v", info, err)
	}
	_, err := Start(Options{Args: []string{"--port", "0", "--unixsocket", s.Addr()}})
	expectError(t, err, "address already in use")
	check(t, s.Close())
	if _, err := os.Stat(filepath.Dir(s.Addr())); !os.IsNotExist(err) {
		t.Errorf("the temporary directory remains: %v", err)
	}
}

func TestTLSRequiresAClientCertificate(t *testing.T) {
	certFile, keyFile := realservers.Certificate(t)
	s := Test(t, "--port", "0", "--tls-port", freePort(t),
		"--tls-cert-file", certFile, "--tls-key-file", keyFile, "--tls-ca-cert-file", certFile)
	certificate, err := tls.LoadX509KeyPair(certFile, keyFile)
	check(t, err)
	roots := x509.NewCertPool()
	roots.AddCert(certificate.Leaf)
	dial := func(certificates ...tls.Certificate) *session {
		config := &tls.Config{RootCAs: roots, ServerName: "127.0.0.1", Certificates: certificates}
		return newSession(t, tls.Client(connect(t, s.Addr()).socket, config))
	}
	if _, err := dial().Do("PING"); err == nil {
		t.Error("a client without a certificate was served")
	}
	// Ending a wait interrupts a read, which TLS must survive.
	c := dial(certificate)
	c.write("WAIT 1 1\r\nECHO after\r\n")
	for _, want := range []resp.Kind{resp.Int, resp.Bulk} {
		if reply, err := c.Receive(); err != nil || reply.Kind != want {
			t.Fatalf("got %v, %v", reply, err)
		}
	}
	c.expect("PING", "+PONG")

	name := certificate.Leaf.Subject.CommonName
	c.given("CONFIG SET tls-auth-clients-user CN")
	for _, step := range []struct{ rule, user string }{{"off", "default"}, {"on", name}} {
		c.given("ACL SETUSER " + name + " +@all " + step.rule)
		if got := dial(certificate).do("ACL WHOAMI").Text; got != step.user {
			t.Errorf("with the certificate of a user who is %s, the client is %q", step.rule, got)
		}
	}
	if stats := resp.ParseInfo(c.do("INFO stats")); stats["acl_access_denied_tls_cert"] != "1" {
		t.Errorf("%s certificates were denied, want 1", stats["acl_access_denied_tls_cert"])
	}
}

func TestConfigSetPortMovesTheListenerOrNothing(t *testing.T) {
	s, port := Test(t), freePort(t)
	c := connect(t, s.Addr())
	_, taken, _ := net.SplitHostPort(Test(t).Addr())
	c.expect("CONFIG SET port "+taken, "-ERR CONFIG SET failed")
	connect(t, s.Addr()).given("CONFIG SET port " + port)
	connect(t, "127.0.0.1:"+port).expect("PING", "+PONG")
}

func TestPasswordsReachNoLog(t *testing.T) {
	s := Test(t, "--slowlog-log-slower-than", "0")
	monitor, c := connect(t, s.Addr()), connect(t, s.Addr())
	monitor.given("MONITOR")
	c.given("CONFIG SET requirepass sesame masterauth sesame", "AUTH sesame", "HELLO 2 AUTH default sesame")
	c.do("MIGRATE 127.0.0.1 1 missing 0 1 AUTH2 user sesame")
	seen := string(resp.AppendValue(nil, c.do("SLOWLOG GET -1")))
	c.given("ECHO end")
	for !strings.HasSuffix(seen, `"end"`) {
		line, err := monitor.Receive()
		check(t, err)
		seen += line.Text
	}
	if strings.Contains(seen, "sesame") || !strings.Contains(seen, `"AUTH" "(redacted)"`) {
		t.Errorf("the logs show %s", seen)
	}
}

func TestHalfClosedClientGetsEveryReply(t *testing.T) {
	const requests = 5000 // several batches
	c := connect(t, Test(t).Addr())
	c.write(strings.Repeat("PING\r\n", requests))
	check(t, c.socket.(*net.TCPConn).CloseWrite())
	if got := c.rest(); got != strings.Repeat("+PONG\r\n", requests) {
		t.Errorf("got %d bytes", len(got))
	}
}

func TestKillEndsAClientThatNeverReads(t *testing.T) {
	const replies, size = 1000, 60_000
	s := Test(t)
	stuck, other := connect(t, s.Addr()), connect(t, s.Addr())
	other.given("SET big " + strings.Repeat("x", size))
	stuck.write(strings.Repeat("GET big\r\n", replies) + "SET done 1\r\n")
	eventually(t, "the last command", func() bool { return other.do("EXISTS done").Int == 1 })
	other.expect("CLIENT KILL TYPE normal", ":1")
	if got := len(stuck.rest()); got >= replies*size {
		t.Errorf("it was still sent all %d bytes", got)
	}
}
