package redline

import "slices"

// A stretch is a run of tokens that two texts share, and where it starts in each.
type stretch struct{ a, b, length int }

// These bound the search for the shortest diff. They count work and not time, so a diff always reads the same.
const (
	maxEdits       = 2000
	maxComparisons = 8 << 20
)

// shared returns, in order, the stretches that the shortest diff keeps, by Myers's algorithm.
// Past its bounds it keeps only the common start and end, which is coarser and still exact.
func shared(a, b []string) (kept []stretch) {
	// reach[d][i] is how far into a one gets with d edits, of which i are deletions.
	var reach [][]int32
	// step returns where the best such path stands after its last edit, and its deletions before that edit.
	step := func(d, i int) (x, from int) {
		switch {
		case d == 0:
			return 0, 0
		case i == 0 || i < d && reach[d-1][i-1] < reach[d-1][i]:
			return int(reach[d-1][i]), i
		}
		return int(reach[d-1][i-1]) + 1, i - 1
	}
	for d, compared := 0, 0; d <= maxEdits && compared < maxComparisons; d++ {
		reach = append(reach, make([]int32, d+1))
		for i := range d + 1 {
			x, _ := step(d, i)
			y := x + d - 2*i
			for ; x < len(a) && y < len(b) && a[x] == b[y]; x, y = x+1, y+1 {
				compared++
			}
			if reach[d][i] = int32(x); x < len(a) || y < len(b) {
				continue
			}
			for ; d >= 0; d-- {
				start, from := step(d, i)
				if length := int(reach[d][i]) - start; length > 0 {
					kept = append(kept, stretch{start, start + d - 2*i, length})
				}
				i = from
			}
			slices.Reverse(kept)
			return kept
		}
	}
	start, end := int(reach[0][0]), 0
	for start+end < min(len(a), len(b)) && a[len(a)-1-end] == b[len(b)-1-end] {
		end++
	}
	return []stretch{{0, 0, start}, {len(a) - end, len(b) - end, end}}
}
