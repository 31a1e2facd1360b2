package value

import (
	"slices"
	"sort"
)

// fanout is the most members in a leaf, and the most branches in an inner node.
const fanout = 64

// rankTree is a B+ tree whose branches count their members, which makes a rank
// as cheap to find as a member. A clone shares every node, and a write copies
// the nodes on its path that another tree owns.
type rankTree struct {
	root  *node
	owner *owner
}

// owner is compared by address, so it cannot be an empty struct.
type owner struct{ _ byte }

// node is a leaf, with members, or an inner node, with branches.
type node struct {
	members  []Scored
	branches []branch
	owner    *owner
}

type branch struct {
	first Scored
	count int
	node  *node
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

func (t *rankTree) insert(s Scored) {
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
		if i == 0 && s.Before(b.first) {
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
func (t *rankTree) remove(s Scored) {
	t.removeUnder(t.own(&t.root), s)
	for len(t.root.branches) == 1 {
		t.root = t.root.branches[0].node
	}
}

func (t *rankTree) removeUnder(n *node, s Scored) {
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
		i := sort.Search(len(n.branches)-1, func(i int) bool { return reached(n.branches[i+1].first) })
		for _, b := range n.branches[:i] {
			rank += b.count
		}
		n = n.branches[i].node
	}
	return rank + sort.Search(len(n.members), func(i int) bool { return reached(n.members[i]) })
}

func (n *node) width() int { return len(n.members) + len(n.branches) }

func (n *node) first() Scored {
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
func (n *node) branchOf(s Scored) int {
	return sort.Search(len(n.branches)-1, func(i int) bool { return s.Before(n.branches[i+1].first) })
}

// after returns the position in a leaf of the first member that sorts after s.
func (n *node) after(s Scored) int {
	return sort.Search(len(n.members), func(i int) bool { return s.Before(n.members[i]) })
}

// walk yields the members under n with ranks in [first, end), and reports
// whether yield wants more.
func (n *node) walk(first, end int, reverse bool, yield func(Scored) bool) bool {
	count := n.count()
	skipped := 0
	for step := range n.width() {
		i, size := step, 1
		if reverse {
			i = n.width() - 1 - step
		}
		if n.branches != nil {
			size = n.branches[i].count
		}
		start := skipped
		if reverse {
			start = count - skipped - size
		}
		skipped += size
		switch {
		case start >= end || start+size <= first:
		case n.branches == nil:
			if !yield(n.members[i]) {
				return false
			}
		case !n.branches[i].node.walk(first-start, end-start, reverse, yield):
			return false
		}
	}
	return true
}
