package jobs

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"docket/domain/lane"
)

func TestAGraphsEdgesLeadFromEachDependencyAndFromNothingElse(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, count := range []int{1, 2, 5, 9, 30, lane.MaxLanes} {
		tasks, wanted := make([]lane.Task, count), map[lane.TaskID][]lane.TaskID{}
		for i := range tasks {
			task := &tasks[i]
			task.ID = lane.TaskID(fmt.Sprint("lane", i))
			for range min(i, random.IntN(4)) {
				needed := tasks[random.IntN(i)].ID
				task.DependsOn, wanted[task.ID] = append(task.DependsOn, needed), union(wanted[task.ID], wanted[needed], []lane.TaskID{needed})
			}
		}
		random.Shuffle(count, func(i, j int) { tasks[i], tasks[j] = tasks[j], tasks[i] })

		shown := 0
		var behind [][]lane.TaskID // the lanes from which edges lead to each row of the stage before
		for _, s := range layOut(tasks) {
			reached := make([][]lane.TaskID, len(s.slots))
			for _, e := range s.edges {
				reached[e.to] = union(reached[e.to], behind[e.from])
			}
			for row, at := range s.slots {
				if id := tasks[at.lane].ID; !at.passes {
					if !slices.Equal(reached[row], wanted[id]) {
						t.Fatalf("edges lead to %s from %v, and it depends on %v", id, reached[row], wanted[id])
					}
					reached[row], shown = append(reached[row], id), shown+1
				}
			}
			behind = reached
		}
		if shown != count {
			t.Fatalf("%d of %d lanes are shown", shown, count)
		}
	}
}

func union(lists ...[]lane.TaskID) []lane.TaskID {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(lists...))))
}
