package refserver

import (
	"net"
	"slices"
	"testing"
)

func TestMigrateRemovesOnlyWhatArrived(t *testing.T) {
	destination := Test(t, "--requirepass", "secret")
	from, to, migrate := connect(t, Test(t).Addr()), connect(t, destination.Addr()), "MIGRATE "+hostAndPort(destination.Addr())+" "
	from.given("RPUSH a 1", "SET b 2 EX 1000", "SET c 3")
	to.given("AUTH secret")

	from.expect(migrate+"a 0 30000", "-ERR Target instance replied with error: NOAUTH")
	from.expect(migrate+"a 99 30000 AUTH secret", "-ERR Target instance replied with error: ERR DB index")
	to.expect("DBSIZE", ":0")

	to.given("SELECT 2", "SET c taken")
	from.expect(migrate+`"" 2 30000 AUTH secret KEYS a c none b`, "-ERR Target instance replied with error: BUSYKEY")
	from.expect("KEYS *", "*1\r\n$1\r\nc")
	to.expect("LPOP a", "$1\r\n1")
	if ttl := to.do("TTL b").Int; ttl <= 0 || ttl > 1000 {
		t.Errorf("b arrived with the TTL %d", ttl)
	}

	// The connection that was kept is gone, which the caller must not notice.
	to.given("CLIENT KILL TYPE normal")
	from.expect(migrate+"c 2 30000 COPY REPLACE AUTH2 default secret", "+OK")
	from.expect("GET c", "$1\r\n3")
	to.expect("GET c", "$1\r\n3")
}

func TestMigrateKeepsTheKeyIfTheTargetStalls(t *testing.T) {
	silent, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	defer silent.Close()
	from := connect(t, Test(t).Addr())
	from.given("SET k v")
	from.expect("MIGRATE "+hostAndPort(silent.Addr().String())+" k 0 50", "-IOERR")
	from.expect("GET k", "$1\r\nv")
}

func TestMigrateSpeaksTLSUnderTLSCluster(t *testing.T) {
	trusted, port := overTLS(t), freePort(t)
	to := connect(t, Test(t, slices.Concat(trusted, []string{"--tls-port", port})...).Addr())
	from := connect(t, Test(t, slices.Concat(trusted, []string{"--tls-cluster", "yes"})...).Addr())
	from.given("SET k v", "MIGRATE 127.0.0.1 "+port+" k 0 30000")
	to.expect("GET k", "$1\r\nv")
}
