package commands

import (
	"sync"

	"github.com/respgauge/respgauge/refserver/internal/engine"
)

// Handlers returns the commands that need nothing but the keyspace. All servers share the table.
var Handlers = sync.OnceValue(func() engine.Handlers {
	return engine.Merge(
		arrayCommands, arrayAggregateCommands, arrayCursorCommands, arraySearchCommands,
		bitmapCommands, bitmapFieldCommands,
		databaseCommands,
		digestCommands,
		dumpCommands,
		expiryCommands,
		geoCommands, geoSearchCommands,
		hashCommands, hashExpiryCommands,
		hyperloglogCommands,
		keyCommands, keyObjectCommands,
		listCommands, listPopCommands,
		samplingCommands,
		scanCommands, scanCollectionsCommands,
		setCommands, setAlgebraCommands,
		sortCommands,
		streamCommands, streamGroupsCommands, streamInfoCommands, streamPendingCommands, streamReadCommands,
		streamDeleteCommands, streamIdempotenceCommands, streamReleaseCommands,
		stringCommands, stringCompareCommands, stringCounterCommands, lcsCommands,
		transactionCommands,
		vectorCommands, vectorSearchCommands,
		zsetCommands, zsetAlgebraCommands, zsetPopCommands, zsetRangeCommands,
	)
})
