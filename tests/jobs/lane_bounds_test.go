package jobs

import (
	"testing"

	"docket/tests/cast"
	"docket/tests/harness"
	"docket/tests/jobtest"
)

func TestALaneIsBoundedInTiersReworkInterruptionsAndPermission(t *testing.T) {
	t.Parallel()
	c := cast.New(t, harness.SQLite(t))
	host := jobtest.NewHost(c.Builder, "claude", jobtest.FullSupport)
	jobtest.EscalatePastTheTop(t, c.Builder, host)
	jobtest.ReworkPastTheBound(t, c.Builder, host)
	jobtest.InterruptThreeTimes(t, c.Builder, host)
	jobtest.NarrowAPermission(t, c.Builder, host)
}
