package config

import "math"

type directive struct {
	name    string
	initial string
	form    form
	traits  trait
}

type trait uint8

const (
	guarded   trait = 1 << iota // it affects safety or durability
	fixed                       // CONFIG SET cannot change it
	protected                   // CONFIG SET needs enable-protected-configs
	secret                      // it may hold a password
	hidden                      // CONFIG GET shows it only when asked by name
	multiword                   // it takes several arguments
	repeated                    // each line adds to it, and CONFIG does not see it
	reread                      // setting the same value again has an effect
)

// is reports whether the directive has any of the traits.
func (d *directive) is(traits trait) bool {
	return d.traits&traits != 0
}

var byName = indexDirectives()

func indexDirectives() map[string]*directive {
	index := map[string]*directive{}
	for _, d := range directives {
		index[d.name] = d
	}
	for alias, name := range aliases {
		index[alias] = index[name]
	}
	return index
}

func named(name string) *directive {
	d := byName[name]
	if d == nil {
		panic("config: no directive " + name)
	}
	return d
}

var (
	whoMay   = oneOf("no", "yes", "local")
	hostName = matching(`^[A-Za-z0-9.-]*$`, "Hostnames may only contain alphanumeric characters, hyphens or dots")
	nodeName = matching(`^[A-Za-z0-9._-]*$`, "Announced human node name contained invalid character")

	evictionPolicy = oneOf("volatile-lru", "volatile-lfu", "volatile-random", "volatile-ttl", "volatile-lrm",
		"allkeys-lru", "allkeys-lfu", "allkeys-random", "allkeys-lrm", "noeviction")
)

// directives has Redis 8.8's defaults, except that bind is loopback only.
var directives = []*directive{
	// Network
	{"bind", "127.0.0.1 -::1", anyWords, multiword | guarded},
	{"bind-source-addr", "", anyText, guarded},
	{"port", "6379", port, guarded},
	{"unixsocket", "", anyText, fixed | guarded},
	{"unixsocketperm", "0", permissions, fixed | guarded},
	{"protected-mode", "yes", yesOrNo, guarded},
	{"tcp-backlog", "511", count, fixed},
	{"tcp-keepalive", "300", count, 0},
	{"timeout", "0", count, guarded},
	{"socket-mark-id", "0", between(0, math.MaxUint32), fixed | guarded},

	// TLS
	{"tls-port", "0", port, guarded},
	{"tls-cert-file", "", anyText, guarded | reread},
	{"tls-key-file", "", anyText, guarded | reread},
	{"tls-key-file-pass", "", anyText, guarded | secret},
	{"tls-ca-cert-file", "", anyText, guarded | reread},
	{"tls-ca-cert-dir", "", anyText, guarded | reread},
	{"tls-auth-clients", "yes", oneOf("no", "yes", "optional"), guarded},
	{"tls-auth-clients-user", "off", oneOf("CN", "off"), guarded},
	{"tls-protocols", "", anyText, guarded},
	{"tls-ciphers", "", anyText, guarded},
	{"tls-ciphersuites", "", anyText, guarded},
	{"tls-session-caching", "yes", yesOrNo, guarded},
	{"tls-replication", "no", yesOrNo, guarded},
	{"tls-cluster", "no", yesOrNo, guarded},
	{"tls-client-cert-file", "", anyText, 0},
	{"tls-client-key-file", "", anyText, 0},
	{"tls-client-key-file-pass", "", anyText, secret},
	{"tls-dh-params-file", "", anyText, 0},
	{"tls-prefer-server-ciphers", "no", yesOrNo, 0},
	{"tls-session-cache-size", "20480", count, 0},
	{"tls-session-cache-timeout", "300", count, 0},

	// Access
	{"requirepass", "", anyText, guarded | secret | reread},
	{"user", "", anyText, repeated | guarded | secret},
	{"aclfile", "", anyText, fixed | guarded},
	{"acl-pubsub-default", "resetchannels", oneOf("allchannels", "resetchannels"), 0},
	{"acllog-max-len", "128", long, 0},
	{"rename-command", "", anyText, repeated | guarded | secret},
	{"sentinel", "", anyText, repeated | secret},
	{"loadmodule", "", anyText, repeated | guarded},
	{"enable-debug-command", "no", whoMay, fixed},
	{"enable-module-command", "no", whoMay, fixed},
	{"enable-protected-configs", "no", whoMay, fixed},

	// Process
	{"daemonize", "no", yesOrNo, fixed},
	{"supervised", "no", oneOf("upstart", "systemd", "auto", "no"), fixed},
	{"pidfile", "", anyText, fixed},
	{"loglevel", "notice", oneOf("debug", "verbose", "notice", "warning", "nothing"), 0},
	{"logfile", "", anyText, fixed},
	{"hide-user-data-from-log", "no", yesOrNo, guarded},
	{"syslog-enabled", "no", yesOrNo, fixed | guarded},
	{"databases", "16", between(1, 1<<20), fixed},
	{"hz", "10", hertz, 0},
	{"shutdown-on-sigint", "default", shutdownFlags, multiword | guarded},
	{"shutdown-on-sigterm", "default", shutdownFlags, multiword | guarded},
	{"shutdown-timeout", "10", count, 0},

	// Limits
	{"maxclients", "10000", between(1, math.MaxUint32), guarded},
	{"client-query-buffer-limit", "1073741824", sizeBetween(1<<20, math.MaxInt64), guarded},
	{"client-output-buffer-limit", "normal 0 0 0 slave 268435456 67108864 60 pubsub 33554432 8388608 60", bufferLimits, multiword | guarded},
	{"proto-max-bulk-len", "536870912", sizeBetween(1<<20, math.MaxInt64), guarded},
	{"maxmemory", "0", anySize, guarded},
	{"maxmemory-clients", "0", sizeOrPercent, guarded},
	{"maxmemory-policy", "noeviction", evictionPolicy, guarded},
	{"maxmemory-samples", "5", between(1, 64), 0},
	{"maxmemory-eviction-tenacity", "10", between(0, 100), 0},
	{"lfu-log-factor", "10", count, 0},
	{"lfu-decay-time", "1", count, 0},
	{"busy-reply-threshold", "5000", long, 0},
	{"tracking-table-max-keys", "1000000", long, 0},

	// Snapshots
	{"dir", "", directory, protected},
	{"dbfilename", "dump.rdb", baseName("dbfilename can't be a path, just a filename"), protected},
	{"save", "3600 1 300 100 60 10000", savePoints, multiword | guarded},
	{"stop-writes-on-bgsave-error", "yes", yesOrNo, guarded},
	{"rdbcompression", "yes", yesOrNo, 0},
	{"rdbchecksum", "yes", yesOrNo, fixed},
	{"rdb-del-sync-files", "no", yesOrNo, 0},
	{"rdb-key-save-delay", "0", anyInt, hidden},
	{"key-load-delay", "0", anyInt, hidden},
	{"sanitize-dump-payload", "no", oneOf("no", "yes", "clients"), 0},

	// The append-only file
	{"appendonly", "no", yesOrNo, guarded},
	{"appendfilename", "appendonly.aof", baseName("appendfilename can't be a path, just a filename"), fixed},
	{"appenddirname", "appendonlydir", baseName("appenddirname can't be a path, just a dirname"), fixed},
	{"appendfsync", "everysec", oneOf("everysec", "always", "no"), 0},
	{"no-appendfsync-on-rewrite", "no", yesOrNo, 0},
	{"auto-aof-rewrite-percentage", "100", count, 0},
	{"auto-aof-rewrite-min-size", "67108864", size, 0},
	{"aof-load-truncated", "yes", yesOrNo, 0},
	{"aof-load-corrupt-tail-max-size", "0", long, 0},
	{"aof-use-rdb-preamble", "yes", yesOrNo, 0},
	{"aof-timestamp-enabled", "no", yesOrNo, 0},
	{"aof-disable-auto-gc", "no", yesOrNo, hidden},

	// Replication
	{"replicaof", "", primaryAddress, multiword | fixed | guarded},
	{"masterauth", "", anyText, secret},
	{"masteruser", "", anyText, secret},
	{"min-replicas-to-write", "0", count, guarded},
	{"min-replicas-max-lag", "10", count, 0},
	{"propagation-error-behavior", "ignore", oneOf("ignore", "panic", "panic-on-replicas"), guarded},
	{"repl-backlog-size", "1048576", sizeBetween(1, math.MaxInt64), 0},
	{"repl-backlog-ttl", "3600", long, 0},
	{"repl-disable-tcp-nodelay", "no", yesOrNo, 0},
	{"repl-diskless-load", "disabled", oneOf("disabled", "on-empty-db", "swapdb", "flushdb"), 0},
	{"repl-diskless-sync", "yes", yesOrNo, 0},
	{"repl-diskless-sync-delay", "5", count, 0},
	{"repl-diskless-sync-max-replicas", "0", count, 0},
	{"repl-ping-replica-period", "10", positive, 0},
	{"repl-rdb-channel", "yes", yesOrNo, hidden},
	{"repl-timeout", "60", positive, 0},
	{"replica-announce-ip", "", anyText, 0},
	{"replica-announce-port", "0", port, 0},
	{"replica-announced", "yes", yesOrNo, 0},
	{"replica-full-sync-buffer-limit", "0", size, 0},
	{"replica-ignore-disk-write-errors", "no", yesOrNo, 0},
	{"replica-ignore-maxmemory", "yes", yesOrNo, 0},
	{"replica-lazy-flush", "no", yesOrNo, 0},
	{"replica-priority", "100", count, 0},
	{"replica-read-only", "yes", yesOrNo, 0},
	{"replica-serve-stale-data", "yes", yesOrNo, 0},

	// Cluster
	{"cluster-enabled", "no", yesOrNo, fixed | guarded},
	{"cluster-config-file", "nodes.conf", anyText, fixed},
	{"cluster-port", "0", port, fixed},
	{"cluster-node-timeout", "15000", long, 0},
	{"cluster-allow-pubsubshard-when-down", "yes", yesOrNo, 0},
	{"cluster-allow-reads-when-down", "no", yesOrNo, 0},
	{"cluster-allow-replica-migration", "yes", yesOrNo, 0},
	{"cluster-announce-bus-port", "0", port, 0},
	{"cluster-announce-hostname", "", hostName, 0},
	{"cluster-announce-human-nodename", "", nodeName, 0},
	{"cluster-announce-ip", "", hostOrIP, 0},
	{"cluster-announce-port", "0", port, 0},
	{"cluster-announce-tls-port", "0", port, 0},
	{"cluster-compatibility-sample-ratio", "0", between(0, 100), 0},
	{"cluster-link-sendbuf-limit", "0", anySize, 0},
	{"cluster-migration-barrier", "1", count, 0},
	{"cluster-ping-interval", "0", long, hidden},
	{"cluster-preferred-endpoint-type", "ip", oneOf("ip", "hostname", "unknown-endpoint"), 0},
	{"cluster-replica-no-failover", "no", yesOrNo, 0},
	{"cluster-replica-validity-factor", "10", count, 0},
	{"cluster-require-full-coverage", "yes", yesOrNo, 0},
	{"cluster-slot-migration-handoff-max-lag-bytes", "1048576", size, 0},
	{"cluster-slot-migration-max-archived-tasks", "32", positive, hidden},
	{"cluster-slot-migration-sync-buffer-drain-timeout", "60000", long, hidden},
	{"cluster-slot-migration-write-pause-timeout", "10000", long, 0},
	{"cluster-slot-stats-enabled", "no", slotMetrics, multiword},

	// Observation
	{"notify-keyspace-events", "", eventClasses, 0},
	{"slowlog-log-slower-than", "10000", between(-1, math.MaxInt64), 0},
	{"slowlog-max-len", "128", long, 0},
	{"slowlog-entry-max-argc", "32", between(2, math.MaxInt32), 0},
	{"slowlog-entry-max-string-len", "128", between(1, math.MaxInt64), 0},
	{"key-memory-histograms", "no", yesOrNo, 0},
	{"latency-monitor-threshold", "0", long, 0},
	{"latency-tracking", "yes", yesOrNo, 0},
	{"latency-tracking-info-percentiles", "50 99 99.9", percentiles, multiword},

	// Encodings
	{"hash-max-listpack-entries", "512", long, 0},
	{"hash-max-listpack-value", "64", size, 0},
	{"list-max-listpack-size", "-2", anyInt, 0},
	{"set-max-intset-entries", "512", long, 0},
	{"set-max-listpack-entries", "128", long, 0},
	{"set-max-listpack-value", "64", long, 0},
	{"zset-max-listpack-entries", "128", long, 0},
	{"zset-max-listpack-value", "64", size, 0},
	{"stream-node-max-bytes", "4096", size, 0},
	{"stream-node-max-entries", "100", long, 0},
	{"stream-idmp-duration", "100", between(1, 86400), 0},
	{"stream-idmp-maxsize", "100", between(1, 10000), 0},
	{"hll-sparse-max-bytes", "3000", size, 0},
	{"array-slice-size", "4096", sliceSize, 0},
	{"array-sparse-kmax", "10", between(0, 256), 0},
	{"array-sparse-kmin", "5", between(0, 256), 0},

	// Tuning of Redis's C internals, which is accepted and has no effect
	{"activedefrag", "no", yesOrNo, 0},
	{"active-defrag-cycle-max", "25", between(1, 99), 0},
	{"active-defrag-cycle-min", "1", between(1, 99), 0},
	{"active-defrag-ignore-bytes", "104857600", sizeBetween(1, math.MaxInt64), 0},
	{"active-defrag-max-scan-fields", "1000", between(1, math.MaxInt64), 0},
	{"active-defrag-threshold-lower", "10", between(0, 1000), 0},
	{"active-defrag-threshold-upper", "100", between(0, 1000), 0},
	{"active-expire-effort", "1", between(1, 10), 0},
	{"activerehashing", "yes", yesOrNo, 0},
	{"always-show-logo", "no", yesOrNo, fixed},
	{"aof-rewrite-incremental-fsync", "yes", yesOrNo, 0},
	{"aof-rewrite-cpulist", "", anyText, fixed},
	{"bgsave-cpulist", "", anyText, fixed},
	{"bio-cpulist", "", anyText, fixed},
	{"server-cpulist", "", anyText, fixed},
	{"crash-log-enabled", "yes", yesOrNo, 0},
	{"crash-memcheck-enabled", "yes", yesOrNo, 0},
	{"disable-thp", "yes", yesOrNo, fixed},
	{"dynamic-hz", "yes", yesOrNo, 0},
	{"ignore-warnings", "", anyText, 0},
	{"io-threads", "1", between(1, 128), fixed},
	{"jemalloc-bg-thread", "yes", yesOrNo, 0},
	{"lazyexpire-nested-arbitrary-keys", "yes", yesOrNo, hidden},
	{"lazyfree-lazy-eviction", "no", yesOrNo, 0},
	{"lazyfree-lazy-expire", "no", yesOrNo, 0},
	{"lazyfree-lazy-server-del", "no", yesOrNo, 0},
	{"lazyfree-lazy-user-del", "no", yesOrNo, 0},
	{"lazyfree-lazy-user-flush", "no", yesOrNo, 0},
	{"list-compress-depth", "0", count, 0},
	{"loading-process-events-interval-bytes", "524288", between(1024, math.MaxInt32), hidden},
	{"locale-collate", "", anyText, 0},
	{"lookahead", "16", positive, 0},
	{"max-new-connections-per-cycle", "10", between(1, 1000), 0},
	{"max-new-tls-connections-per-cycle", "1", between(1, 1000), 0},
	{"oom-score-adj", "no", oneOf("no", "yes", "relative", "absolute"), 0},
	{"oom-score-adj-values", "0 200 800", matching(`^-?\d+ -?\d+ -?\d+$`, errWordCount), multiword},
	{"prefetch-batch-max-size", "16", between(0, 128), hidden},
	{"proc-title-template", "{title} {listen-addr} {server-mode}", anyText, 0},
	{"set-proc-title", "yes", yesOrNo, fixed},
	{"rdb-save-incremental-fsync", "yes", yesOrNo, 0},
	{"syslog-facility", "local0", anyText, fixed},
	{"syslog-ident", "redis", anyText, fixed},
	{"use-exit-on-panic", "no", yesOrNo, hidden},
	{"vset-force-single-threaded-execution", "no", yesOrNo, 0},
	{"watchdog-period", "0", count, hidden},
}

// aliases are the older names.
var aliases = map[string]string{
	"aof_rewrite_cpulist":           "aof-rewrite-cpulist",
	"bgsave_cpulist":                "bgsave-cpulist",
	"bio_cpulist":                   "bio-cpulist",
	"server_cpulist":                "server-cpulist",
	"lua-time-limit":                "busy-reply-threshold",
	"slaveof":                       "replicaof",
	"min-slaves-to-write":           "min-replicas-to-write",
	"min-slaves-max-lag":            "min-replicas-max-lag",
	"repl-ping-slave-period":        "repl-ping-replica-period",
	"slave-announce-ip":             "replica-announce-ip",
	"slave-announce-port":           "replica-announce-port",
	"slave-ignore-maxmemory":        "replica-ignore-maxmemory",
	"slave-lazy-flush":              "replica-lazy-flush",
	"slave-priority":                "replica-priority",
	"slave-read-only":               "replica-read-only",
	"slave-serve-stale-data":        "replica-serve-stale-data",
	"cluster-slave-no-failover":     "cluster-replica-no-failover",
	"cluster-slave-validity-factor": "cluster-replica-validity-factor",
	"hash-max-ziplist-entries":      "hash-max-listpack-entries",
	"hash-max-ziplist-value":        "hash-max-listpack-value",
	"list-max-ziplist-size":         "list-max-listpack-size",
	"zset-max-ziplist-entries":      "zset-max-listpack-entries",
	"zset-max-ziplist-value":        "zset-max-listpack-value",
}
