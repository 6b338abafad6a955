package lane

import (
	"strings"
	"testing"

	"docket/domain/run"
)

func TestAJobThatIsGivenUpFailsWithTheCauseOnEachLane(t *testing.T) {
	lanes := tasks(2)
	lanes[1].DependsOn = []TaskID{lanes[0].ID}
	s := begin(t, lanes...)
	events, told := s.GiveUp("a row cannot be read"), 0
	for _, e := range events {
		if failed, ok := e.(Failed); ok && failed.Code == Stuck && strings.HasSuffix(failed.Detail, "a row cannot be read") {
			told++
		}
	}
	if err := s.then(events, nil); err != nil || told != 2 || s.Ended != run.Failed || s.GiveUp("again") != nil {
		t.Errorf("got %v, and the job is %q", events, s.Ended)
	}
}
