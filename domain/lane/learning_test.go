package lane

import (
	"fmt"
	"strings"
	"testing"
)

func TestAPromptHoldsOnlySoManyLearningsAndTheBusHoldsAll(t *testing.T) {
	t.Parallel()
	accepted := []Learning{{ID: "a.1", Text: "Twice."}, {ID: "b.1", Text: "Twice."}}
	for i := range MaxServed - len(accepted) {
		accepted = append(accepted, Learning{ID: LearningID(fmt.Sprint("c.", i)), Text: fmt.Sprintf("%0*d", maxLearning, i)})
	}
	s := begin(t, tasks(1)...)
	preface, given := s.Recall(accepted)
	if strings.Count(preface, "<learning>") != 17 || strings.Count(preface, "Twice.") != 1 || !strings.Contains(preface, "There are 82 more") {
		t.Errorf("the preface is %s", preface)
	}
	_ = s.then(given, nil)
	s.want("job.learnings_given")
	if _, again := s.Recall(accepted); again != nil {
		t.Errorf("it was given them again: %v", again)
	}
	bus := s.MemoryFiles(append(accepted, Learning{ID: "d.1", Text: "Accepted since."}))[0].Content
	if count := strings.Count(bus, "<learning>"); count != MaxServed-1 {
		t.Errorf("the bus has %d", count)
	}
}
