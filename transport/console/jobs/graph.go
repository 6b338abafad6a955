package jobs

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"docket/domain/lane"
)

// A graph is lanes laid out from left to right. Each is one stage after the last of those that it depends on.
type graph []stage

// A stage is a column of slots of one height, and the edges that lead to it from the column before.
type stage struct {
	slots []slot
	edges []edge
}

// A slot holds a lane. If it passes, it holds only that lane's edge to a later stage, so that no edge runs behind a lane.
type slot struct {
	lane   int // an index of the tasks
	passes bool
}

// An edge joins two rows of neighbouring stages.
type edge struct{ lane, from, to int }

// layOut takes tasks that have no cycle.
func layOut(tasks []lane.Task) (g graph) {
	needs, depth := directNeeds(tasks)
	lastNeeded := make([]int, len(tasks))
	for i := range tasks {
		for _, needed := range needs[i] {
			lastNeeded[needed] = max(lastNeeded[needed], depth[i])
		}
	}
	rows := map[int]int{} // of the stage before, by lane
	sources := func(s slot) []int {
		if s.passes {
			return []int{s.lane}
		}
		return needs[s.lane]
	}
	// Edges cross least when each slot is level with those that lead to it.
	level := func(s slot) (mean float64) {
		for _, source := range sources(s) {
			mean += float64(rows[source])
		}
		return mean / float64(max(len(sources(s)), 1))
	}
	for column := 0; slices.Contains(depth, column); column++ {
		var s stage
		for i := range tasks {
			if depth[i] == column || depth[i] < column && column < lastNeeded[i] {
				s.slots = append(s.slots, slot{i, depth[i] < column})
			}
		}
		slices.SortStableFunc(s.slots, func(a, b slot) int { return cmp.Compare(level(a), level(b)) })
		placed := map[int]int{}
		for row, at := range s.slots {
			placed[at.lane] = row
			for _, source := range sources(at) {
				s.edges = append(s.edges, edge{source, rows[source], row})
			}
		}
		g, rows = append(g, s), placed
	}
	return g
}

// directNeeds returns each task's stage, and its dependencies less those that another of them implies.
func directNeeds(tasks []lane.Task) (needs [][]int, depth []int) {
	needs, depth = make([][]int, len(tasks)), make([]int, len(tasks))
	ancestors := make([]map[int]bool, len(tasks))
	var visit func(i int)
	visit = func(i int) {
		if ancestors[i] != nil {
			return
		}
		ancestors[i] = map[int]bool{}
		for needed, t := range tasks {
			if slices.Contains(tasks[i].DependsOn, t.ID) {
				visit(needed)
				maps.Copy(ancestors[i], ancestors[needed])
				needs[i], depth[i] = append(needs[i], needed), max(depth[i], depth[needed]+1)
			}
		}
		needs[i] = slices.DeleteFunc(needs[i], func(needed int) bool { return ancestors[i][needed] })
		for _, needed := range needs[i] {
			ancestors[i][needed] = true
		}
	}
	for i := range tasks {
		visit(i)
	}
	return needs, depth
}

// rows returns how many the edges reach down to.
func (s stage) rows() (count int) {
	for _, e := range s.edges {
		count = max(count, e.from+1, e.to+1)
	}
	return count
}

// path draws the edge in a space that is 2 wide, and 2 high for each row.
func (e edge) path() string {
	return fmt.Sprintf("M0 %[1]dC1 %[1]d 1 %[2]d 2 %[2]d", 2*e.from+1, 2*e.to+1)
}
