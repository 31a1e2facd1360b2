package config

import (
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/respgauge/respgauge/refserver/internal/value"
)

// Values are the directives that the server acts on, in their types. A field is
// named as its directive is, without the dashes. Read them, and leave writing to Config.
type Values struct {
	// Network
	Bind                                       []string
	BindSourceAddr, UnixSocket, UnixSocketPerm string
	Port                                       int64
	ProtectedMode                              bool
	TCPKeepAlive, Timeout                      Seconds

	// TLS
	TLSPort                                              int64
	TLSCertFile, TLSKeyFile, TLSCACertFile, TLSCACertDir string
	TLSClientCertFile, TLSClientKeyFile, TLSAuthClients  string
	TLSAuthClientsUser                                   string
	TLSProtocols                                         []string
	TLSSessionCaching, TLSReplication, TLSCluster        bool

	// Access
	RequirePass, ACLFile, ACLPubSubDefault                          string
	ACLLogMaxLen                                                    int64
	User, RenameCommand, Sentinel, LoadModule                       [][]string
	EnableDebugCommand, EnableModuleCommand, EnableProtectedConfigs string

	// Process
	Daemonize                           bool
	PIDFile, LogLevel, LogFile          string
	Databases, Hz                       int64
	ShutdownOnSigint, ShutdownOnSigterm []string
	ShutdownTimeout                     Seconds

	// Limits
	MaxClients, ClientQueryBufferLimit, ProtoMaxBulkLen    int64
	ClientOutputBufferLimit                                OutputLimits
	MaxMemory, MaxMemorySamples, MaxMemoryEvictionTenacity int64
	MaxMemoryClients                                       SizeOrPercent
	MaxMemoryPolicy                                        string
	LFULogFactor, LFUDecayTime                             int64
	BusyReplyThreshold, TrackingTableMaxKeys               int64

	// Snapshots
	Dir, DBFileName                                                       string
	Save                                                                  []SavePoint
	StopWritesOnBgsaveError, RDBCompression, RDBChecksum, RDBDelSyncFiles bool
	RDBKeySaveDelay, KeyLoadDelay                                         int64

	// The append-only file
	AppendOnly, NoAppendFsyncOnRewrite, AOFLoadTruncated     bool
	AOFUseRDBPreamble, AOFTimestampEnabled, AOFDisableAutoGC bool
	AppendFileName, AppendDirName, AppendFsync               string
	AutoAOFRewritePercentage, AutoAOFRewriteMinSize          int64
	AOFLoadCorruptTailMaxSize                                int64

	// Replication
	ReplicaOf                                                      []string
	MasterAuth, MasterUser, ReplicaAnnounceIP                      string
	PropagationErrorBehavior, ReplDisklessLoad                     string
	MinReplicasToWrite, MinReplicasMaxLag                          int64
	ReplBacklogSize, ReplicaAnnouncePort, ReplicaPriority          int64
	ReplBacklogTTL, ReplPingReplicaPeriod, ReplTimeout             Seconds
	ReplDisklessSync, ReplicaAnnounced                             bool
	ReplicaIgnoreMaxMemory, ReplicaReadOnly, ReplicaServeStaleData bool

	// Cluster
	ClusterEnabled, ClusterRequireFullCoverage, ClusterReplicaNoFailover             bool
	ClusterAllowPubSubShardWhenDown, ClusterAllowReadsWhenDown                       bool
	ClusterAllowReplicaMigration                                                     bool
	ClusterConfigFile, ClusterPreferredEndpointType                                  string
	ClusterAnnounceHostname, ClusterAnnounceHumanNodename, ClusterAnnounceIP         string
	ClusterPort, ClusterAnnounceBusPort, ClusterAnnouncePort, ClusterAnnounceTLSPort int64
	ClusterNodeTimeout, ClusterPingInterval, ClusterReplicaValidityFactor            int64
	ClusterSlotStatsEnabled                                                          []string
	ClusterLinkSendbufLimit, ClusterMigrationBarrier                                 int64

	// Observation
	NotifyKeyspaceEvents                                         string
	SlowlogLogSlowerThan, SlowlogMaxLen, LatencyMonitorThreshold int64
	SlowlogEntryMaxArgc, SlowlogEntryMaxStringLen                int64
	LatencyTracking                                              bool
	LatencyTrackingInfoPercentiles                               []string

	// Encodings
	value.Limits
}

// Seconds is a period in whole seconds.
type Seconds int64

// Duration stops at 136 years, so that no sum of times overflows.
func (s Seconds) Duration() time.Duration {
	return time.Duration(min(s, 1<<32)) * time.Second
}

// SavePoint asks for a save once both so much time and so many writes have passed.
type SavePoint struct {
	Seconds, Changes int64
}

// OutputLimits are those of each class of client.
type OutputLimits struct {
	Normal, Replica, PubSub OutputLimit
}

// OutputLimit bounds the replies that a client has not read. Zero is no limit.
type OutputLimit struct {
	Hard, Soft int64
	SoftFor    Seconds
}

// SizeOrPercent is a number of bytes, or a percentage of another.
type SizeOrPercent struct {
	amount    int64
	isPercent bool
}

// Of returns the bytes.
func (s SizeOrPercent) Of(whole int64) int64 {
	if s.isPercent {
		return whole / 100 * s.amount
	}
	return s.amount
}

// fields says where in Values a directive is. A guarded one that has no field cannot be set.
var fields = indexFields()

func indexFields() map[*directive][]int {
	places := map[string][]int{}
	for _, field := range reflect.VisibleFields(reflect.TypeFor[Values]()) {
		places[strings.ToLower(field.Name)] = field.Index
	}
	index := map[*directive][]int{}
	for _, d := range directives {
		if place, found := places[strings.ReplaceAll(d.name, "-", "")]; found {
			index[d] = place
		}
	}
	return index
}

// decode brings a directive's field up to date with its text, which its form has checked.
func (c *Config) decode(d *directive) {
	if fields[d] == nil {
		return
	}
	text := c.value(d)
	words := strings.Fields(text)
	switch field := reflect.ValueOf(&c.Values).Elem().FieldByIndex(fields[d]).Addr().Interface().(type) {
	case *string:
		*field = text
	case *[]string:
		*field = words
	case *[][]string:
		*field = c.lines[d]
	case *bool:
		*field = text == "yes"
	case *int64:
		*field = integer(text)
	case *Seconds:
		*field = Seconds(integer(text))
	case *SizeOrPercent:
		amount, isPercent := strings.CutSuffix(text, "%")
		*field = SizeOrPercent{integer(amount), isPercent}
	case *[]SavePoint:
		*field = nil
		for pair := range slices.Chunk(words, 2) {
			*field = append(*field, SavePoint{integer(pair[0]), integer(pair[1])})
		}
	case *OutputLimits:
		for i, limit := range []*OutputLimit{&field.Normal, &field.Replica, &field.PubSub} {
			class := words[i*wordsPerClass:]
			*limit = OutputLimit{integer(class[1]), integer(class[2]), Seconds(integer(class[3]))}
		}
	default:
		panic("config: the field of " + d.name + " has an unknown type")
	}
}

// integer saturates if the number is too large.
func integer(text string) int64 {
	n, _ := strconv.ParseInt(text, 10, 64)
	return n
}
