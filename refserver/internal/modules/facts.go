package modules

import "C"

import (
	"time"

	"github.com/respgauge/respgauge/refserver/internal/engine"
)

//export apiMilliseconds
func apiMilliseconds() int64 { return time.Now().UnixMilli() }

//export apiMicroseconds
func apiMicroseconds() int64 { return time.Now().UnixMicro() }

//export apiGetServerVersion
func apiGetServerVersion() int32 { return engine.VersionNumber() }

//export apiGetTypeMethodVersion
func apiGetTypeMethodVersion() int32 { return latestMethods }

//export apiGetClientId
func apiGetClientId(ref contextRef) int64 {
	if client := ref.get().client; client != nil {
		return client.ID
	}
	return 0
}

//export apiGetCurrentCommandName
func apiGetCurrentCommandName(ref contextRef) cText {
	ctx := ref.get()
	if ctx.command == "" {
		return 0
	}
	return expose(true, ctx.lend([]byte(ctx.command)).view(), nil)
}

//export apiAvoidReplicaTraffic
func apiAvoidReplicaTraffic() int32 {
	return cBool(currentLibrary().module().host.server.Pause.StopsWrites())
}

//export apiLatencyAddSample
func apiLatencyAddSample(event cText, millis int64) {
	currentLibrary().module().host.server.Latency.Record(event.String(), time.Duration(millis)*time.Millisecond)
}
