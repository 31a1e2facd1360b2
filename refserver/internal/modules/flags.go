package modules

import "C"

import "github.com/respgauge/respgauge/refserver/internal/engine"

// The flags of GetContextFlags that this server sets.
const (
	inScript     = 1 << 0
	inMulti      = 1 << 1
	isPrimary    = 1 << 2
	isReplica    = 1 << 3
	isReadOnly   = 1 << 4
	inCluster    = 1 << 5
	hasAOF       = 1 << 6
	hasRDB       = 1 << 7
	hasMaxMemory = 1 << 8
	evicts       = 1 << 9
	outOfMemory  = 1 << 10
	lowOnMemory  = 1 << 11
	fromPrimary  = 1 << 12
	isLoading    = 1 << 13
	deniesBlock  = 1 << 21
	speaksRESP3  = 1 << 22
)

func flagIf(holds bool, flag int32) int32 {
	return cBool(holds) * flag
}

func (h *Host) refreshState() {
	const low = 0.75
	s, limit, ratio := h.server, h.server.Config.MaxMemory, h.memoryRatio()
	limited := limit > 0 && (!s.Replica || !s.Config.ReplicaIgnoreMaxMemory)
	h.state.Store(flagIf(!s.Replica, isPrimary) |
		flagIf(s.Replica, isReplica) |
		flagIf(s.Replica && s.Config.ReplicaReadOnly, isReadOnly) |
		flagIf(s.Mode == engine.Cluster, inCluster) |
		flagIf(s.Config.AppendOnly, hasAOF) |
		flagIf(len(s.Config.Save) > 0, hasRDB) |
		flagIf(limited, hasMaxMemory) |
		flagIf(limited && s.Config.MaxMemoryPolicy != "noeviction", evicts) |
		flagIf(ratio > 1, outOfMemory) |
		flagIf(ratio > low, lowOnMemory) |
		flagIf(s.Loading(), isLoading))
}

func (h *Host) memoryRatio() float32 {
	limit := h.server.Config.MaxMemory
	if limit == 0 {
		return 0
	}
	return float32(h.server.UsedMemory()) / float32(limit)
}

//export apiGetUsedMemoryRatio
func apiGetUsedMemoryRatio() float32 { return currentLibrary().module().host.memoryRatio() }

//export apiGetContextFlags
func apiGetContextFlags(ref contextRef) int32 {
	ctx := ref.get()
	if ctx.purpose != forThread {
		ctx.host.refreshState()
	}
	flags := ctx.host.state.Load() | flagIf(ctx.reply.RESP3(), speaksRESP3)
	if c := ctx.call; c != nil {
		flags |= flagIf(c.Client.Is(engine.Script), inScript) |
			flagIf(!c.Client.Local() && !c.CanBlock(), inMulti) |
			flagIf(c.Client.Is(engine.Primary), fromPrimary) |
			flagIf(!c.CanBlock(), deniesBlock)
	}
	return flags
}
