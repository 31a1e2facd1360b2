package value

import (
	"math/bits"
	"sort"
)

// Redis indexes a stream's blocks in a radix tree, by the bytes of their first
// IDs. XINFO STREAM shows its size, so that is kept up without building it.

const idBytes = 16

// RadixTree returns the numbers of keys and nodes that Redis's index would have.
func (s *Stream) RadixTree() (keys, nodes int) {
	return len(s.blocks), max(s.radixNodes, 1)
}

// radixNodesOf returns how many nodes the tree has only because of one block.
func (s *Stream) radixNodesOf(number int) int {
	if len(s.blocks) == 1 {
		return pathNodes(0, idBytes)
	}
	// shared counts the leading bytes in common with another block, or is -1 if there is none.
	shared := func(other int) int {
		if other < 0 || other >= len(s.blocks) {
			return -1
		}
		return sharedBytes(&s.blocks[number], &s.blocks[other])
	}
	// The block parts from its nearest relatives, first to last, after fork bytes.
	fork := max(shared(number-1), shared(number+1))
	first := sort.Search(number, func(i int) bool { return shared(i) >= fork })
	last := number + sort.Search(len(s.blocks)-number-1, func(i int) bool { return shared(number+1+i) < fork })
	forkAbove := max(shared(first-1), shared(last+1))
	if first == number {
		first++
	} else if last == number {
		last--
	}

	nodes := pathNodes(fork+1, idBytes)
	if forkBelow := sharedBytes(&s.blocks[first], &s.blocks[last]); forkBelow > fork {
		// Nobody else forks here, so the block cuts a path in two.
		nodes += pathNodes(forkAbove+1, fork) + pathNodes(fork+1, forkBelow) - pathNodes(forkAbove+1, forkBelow)
	}
	return nodes
}

// pathNodes counts one node for the bytes between two depths, if there are any,
// and one where the path then forks or ends.
func pathNodes(from, to int) int {
	return 1 + min(to-from, 1)
}

func sharedBytes(a, b *block) int {
	if difference := a.Origin.Ms ^ b.Origin.Ms; difference != 0 {
		return bits.LeadingZeros64(difference) / 8
	}
	return 8 + bits.LeadingZeros64(a.Origin.Seq^b.Origin.Seq)/8
}
