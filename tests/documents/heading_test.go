package documents

import (
	"net/http"
	"testing"

	"docket/tests/cast"
	"docket/tests/clitest"
	"docket/tests/doctest"
	"docket/tests/expect"
	"docket/tests/harness"
)

func TestANumberedHeadingCanBeProposedOn(t *testing.T) {
	t.Parallel()
	c := cast.New(t, harness.SQLite(t))
	d, proposal := doctest.ProposeAHeading(c)
	expect.Contains(t, clitest.User{T: t, URL: c.Node.URL, Token: c.Builder.Token}.Run("proposal", "show", d.ID, proposal), "2. {+Data +}Privacy")
	c.Builder.Do(http.MethodPost, d.Path+"/proposals/"+proposal+"/accept", nil).OK()
	expect.Contains(t, c.Builder.Get(d.Path+"/markdown").Text, "\n2. Data Privacy\n    1. We keep it safe.")
	expect.Equal(t, "the blame", harness.Where(c.Builder.All(d.Path+"/blame"), "name", "2. Data Privacy")[0].Str("proposal_id"), proposal)
}
