package value

import (
	"slices"
	"sort"

	"github.com/respgauge/respgauge/refserver/internal/table"
)

// fanout is the most members in a leaf, and the most branches in an inner node.
// With the allocator's header, a full leaf takes one of its sizes exactly.
const fanout = 63

// rankTree is a B+ tree whose branches count their members, which makes a rank
// as cheap to find as a member. A clone shares every node, and a write copies
// the nodes on its path that another tree owns.
type rankTree struct {
	root  *node
	owner *owner
}

// member is an element of a large sorted set. Its record has the score too, but most comparisons need not read that.
type member struct {
	score  float64
	record table.Record
}

func (m member) scored() Scored { return Scored{m.record.Key(), m.score} }

func (m member) before(other member) bool {
	return m.score < other.score || m.score == other.score && m.record.Key() < other.record.Key()
}

// owner is compared by address, so it cannot be an empty struct.
type owner struct{ _ byte }

// node is a leaf, with members, or an inner node, with branches.
type node struct {
	members  []member
	branches []branch
	owner    *owner
}

type branch struct {
	first member
	count int
	node  *node
}

// treeOf returns a tree of members that are in order, and not none. It leaves room in each node for a few more.
func treeOf(members []member) rankTree {
	const width = fanout * 7 / 8
	var level []branch
	for leaf := range slices.Chunk(members, width) {
		level = append(level, (&node{members: append(make([]member, 0, fanout), leaf...)}).summary())
	}
	for len(level) > 1 {
		var above []branch
		for branches := range slices.Chunk(level, width) {
			above = append(above, (&node{branches: slices.Clone(branches)}).summary())
		}
		level = above
	}
	return rankTree{root: level[0].node}
}

func (t *rankTree) clone() rankTree {
	t.owner = new(owner)
	return rankTree{root: t.root, owner: new(owner)}
}

// own makes the node at link safe to write to.
func (t *rankTree) own(link **node) *node {
	if n := *link; n.owner != t.owner {
		*link = &node{members: slices.Clone(n.members), branches: slices.Clone(n.branches), owner: t.owner}
	}
	return *link
}

func (t *rankTree) insert(s member) {
	if t.root == nil {
		t.root = &node{owner: t.owner}
	}
	if t.root.width() == fanout {
		t.root = &node{branches: []branch{t.root.summary()}, owner: t.owner}
	}
	n := t.own(&t.root)
	for n.branches != nil {
		i := n.branchOf(s)
		if n.branches[i].node.width() == fanout {
			t.split(n, i)
			i = n.branchOf(s)
		}
		b := &n.branches[i]
		b.count++
		if i == 0 && s.before(b.first) {
			b.first = s
		}
		n = t.own(&b.node)
	}
	n.members = slices.Insert(n.members, n.after(s), s)
}

// split halves the node under one branch of parent.
func (t *rankTree) split(parent *node, i int) {
	left := t.own(&parent.branches[i].node)
	right := &node{owner: t.owner}
	if left.branches == nil {
		left.members, right.members = halve(left.members)
	} else {
		left.branches, right.branches = halve(left.branches)
	}
	parent.branches[i] = left.summary()
	parent.branches = slices.Insert(parent.branches, i+1, right.summary())
}

func halve[T any](full []T) (left, right []T) {
	right = append(make([]T, 0, fanout), full[fanout/2:]...)
	return slices.Delete(full, fanout/2, fanout), right
}

// remove deletes a member that is in the tree.
func (t *rankTree) remove(s member) {
	t.removeUnder(t.own(&t.root), s)
	for len(t.root.branches) == 1 {
		t.root = t.root.branches[0].node
	}
}

func (t *rankTree) removeUnder(n *node, s member) {
	if n.branches == nil {
		end := n.after(s)
		n.members = slices.Delete(n.members, end-1, end)
		return
	}
	i := n.branchOf(s)
	b := &n.branches[i]
	t.removeUnder(t.own(&b.node), s)
	if b.count--; b.count == 0 {
		n.branches = slices.Delete(n.branches, i, i+1)
		return
	}
	b.first = b.node.first()
	if b.node.width() < fanout/4 && len(n.branches) > 1 {
		t.join(n, max(i-1, 0))
	}
}

// join merges the nodes under branches i and i+1 of parent, if one can hold both.
func (t *rankTree) join(parent *node, i int) {
	right := parent.branches[i+1]
	if parent.branches[i].node.width()+right.node.width() >= fanout {
		return
	}
	left := t.own(&parent.branches[i].node)
	left.members = append(left.members, right.node.members...)
	left.branches = append(left.branches, right.node.branches...)
	parent.branches[i].count += right.count
	parent.branches = slices.Delete(parent.branches, i+1, i+2)
}

func (t *rankTree) search(reached func(Scored) bool) (rank int) {
	n := t.root
	for n.branches != nil {
		i := sort.Search(len(n.branches)-1, func(i int) bool { return reached(n.branches[i+1].first.scored()) })
		for _, b := range n.branches[:i] {
			rank += b.count
		}
		n = n.branches[i].node
	}
	return rank + sort.Search(len(n.members), func(i int) bool { return reached(n.members[i].scored()) })
}

func (n *node) width() int { return len(n.members) + len(n.branches) }

func (n *node) first() member {
	if n.branches == nil {
		return n.members[0]
	}
	return n.branches[0].first
}

func (n *node) count() int {
	count := len(n.members)
	for _, b := range n.branches {
		count += b.count
	}
	return count
}

func (n *node) summary() branch { return branch{n.first(), n.count(), n} }

// branchOf returns the branch that s belongs under.
func (n *node) branchOf(s member) int {
	return sort.Search(len(n.branches)-1, func(i int) bool { return s.before(n.branches[i+1].first) })
}

// after returns the position in a leaf of the first member that sorts after s.
func (n *node) after(s member) int {
	return sort.Search(len(n.members), func(i int) bool { return s.before(n.members[i]) })
}

// walk yields the members under n with ranks in [first, end), and reports
// whether yield wants more. There are count members under n.
func (n *node) walk(first, end, count int, reverse bool, yield func(Scored) bool) bool {
	if n.branches == nil {
		for m := range inOrder(n.members[max(first, 0):min(end, count)], reverse) {
			if !yield(m.scored()) {
				return false
			}
		}
		return true
	}
	skipped := 0
	for b := range inOrder(n.branches, reverse) {
		start := skipped
		if reverse {
			start = count - skipped - b.count
		}
		skipped += b.count
		if start < end && start+b.count > first && !b.node.walk(first-start, end-start, b.count, reverse, yield) {
			return false
		}
	}
	return true
}
