package seal

import "golang.org/x/mod/sumdb/tlog"

// A frontier is a Merkle tree that keeps only what it needs to grow: the roots of its complete subtrees.
type frontier struct {
	size  int64
	roots []tlog.Hash // largest first
}

func (f *frontier) add(leaf tlog.Hash) {
	for n := f.size; n&1 == 1; n >>= 1 {
		last := len(f.roots) - 1
		leaf, f.roots = tlog.NodeHash(f.roots[last], leaf), f.roots[:last]
	}
	f.size, f.roots = f.size+1, append(f.roots, leaf)
}

// tree returns the tree so far, which must not be empty.
func (f *frontier) tree() tlog.Tree {
	root := f.roots[len(f.roots)-1]
	for i := len(f.roots) - 2; i >= 0; i-- {
		root = tlog.NodeHash(f.roots[i], root)
	}
	return tlog.Tree{N: f.size, Hash: root}
}
