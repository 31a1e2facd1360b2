package refserver

import "testing"

func TestReplicaResumesAfterABreakAtAnyByte(t *testing.T) {
	replicateUnderWrites(t, Test(t, replicating...).Addr(), Test(t, replicating...).Addr(), 3)
}
