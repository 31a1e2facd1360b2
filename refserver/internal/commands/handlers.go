package commands

import "github.com/respgauge/respgauge/refserver/internal/engine"

// Handlers returns the commands that the package serves.
func Handlers() engine.Handlers {
	return engine.Merge(
		bitmapCommands, bitmapFieldCommands,
		databaseCommands,
		digestCommands,
		dumpCommands,
		expiryCommands,
		geoCommands, geoSearchCommands,
		hashCommands,
		hyperloglogCommands,
		keyCommands, keyObjectCommands,
		listCommands, listPopCommands,
		migrateCommands,
		samplingCommands,
		scanCommands, scanCollectionsCommands,
		setCommands, setAlgebraCommands,
		sortCommands,
		streamCommands, streamGroupsCommands, streamInfoCommands, streamPendingCommands, streamReadCommands,
		stringCommands, stringCounterCommands, lcsCommands,
		transactionCommands,
		zsetCommands, zsetAlgebraCommands, zsetPopCommands, zsetRangeCommands,
	)
}
