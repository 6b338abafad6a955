package tests

import (
	"net/http"
	"testing"

	"docket/tests/browser"
	"docket/tests/harness"
)

const headedContract = "# Terms\n\n## Main\n\n1. Service\n    1. We run it.\n\n2. Privacy\n    1. We keep it safe.\n"

// proposeAHeading has a coworker that was granted one section propose a new heading for it, which is all that it may rename.
func proposeAHeading(c *cast) (d lease, proposal string) {
	d.id = c.builder.Post("/documents", harness.Markdown(headedContract)).ID()
	d.path = "/documents/" + d.id
	folios := c.builder.Get(d.path).List("folios")
	named := func(name string) string { return talkWhere(folios, "name", name)[0].ID() }
	rename := func(id string) harness.Obj {
		return harness.Obj{"op": "rename", "folio_id": id, "name": "2. Data Privacy"}
	}
	privacy := named("2. Privacy")
	agent := c.coworker(c.builder, privacy)
	d.propose(agent, privacy, rename(named("1. Service"))).Problem(422, "out_of_scope")
	d.propose(c.builder, named("Main"), rename(named("Main"))).Problem(422, "out_of_scope")
	return d, d.propose(agent, privacy, rename(privacy)).OK().ID()
}

func TestANumberedHeadingCanBeProposedOn(t *testing.T) {
	t.Parallel()
	c := newCast(t, harness.SQLite(t))
	d, proposal := proposeAHeading(c)
	cliHas(t, cliUser{t: t, url: c.node.URL, token: c.builder.Token}.run("proposal", "show", d.id, proposal), "2. {+Data +}Privacy")
	c.builder.Do(http.MethodPost, d.path+"/proposals/"+proposal+"/accept", nil).OK()
	cliHas(t, c.builder.Get(d.path+"/markdown").Text, "\n2. Data Privacy\n    1. We keep it safe.")
	wantEqual(t, "the blame", talkWhere(c.builder.All(d.path+"/blame"), "name", "2. Data Privacy")[0].Str("proposal_id"), proposal)
}

func TestInChromiumAProposedHeadingIsShownAndAccepted(t *testing.T) {
	t.Parallel()
	c := newCast(t, harness.SQLite(t))
	d, _ := proposeAHeading(c)
	tab := browser.SignIn(c.builder.Client, "/dashboard"+d.path)
	tab.See(".folio ins", "Data")
	tab.Look("proposed-heading")
	tab.Click("button", "Accept")
	tab.See(".folio h2", "2. Data Privacy")
}
