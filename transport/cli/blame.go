package cli

import (
	"cmp"

	"docket/projections"
	"docket/transport/client"
)

func printBlame(c *call, blame projections.List[projections.Blame]) error {
	name := c.namer()
	t := newTable(c.out, "FOLIO CHANGED BY PROPOSAL ACCEPTED-BY VIA CLAUSE")
	for _, b := range blame.Items {
		t.add(row{b.ID, b.Time, name(b.ChangedBy.ID), b.Proposal, name(b.AcceptedBy), b.Via, gist(b.Folio)})
	}
	t.flush()
	return nil
}

// namer returns a way to name the people and coworkers round the document in the first argument.
// Someone who has left, or whom the caller may not see, keeps their id.
func (c *call) namer() func(id string) string {
	type named struct {
		ID   string `json:"id"`
		Name string `json:"name"`
	}
	names := map[string]string{}
	d, _ := client.Call[projections.DocumentCover](c.ctx, c.api, c.request("/documents/{}"))
	for page, err := range client.Pages[named](c.ctx, c.api, client.Request{Route: "/workspaces/{}/members", IDs: []string{string(d.Workspace)}}, 0) {
		if err != nil {
			break
		}
		for _, member := range page.Items {
			names[member.ID] = member.Name
		}
	}
	return func(id string) string {
		if _, asked := names[id]; !asked && id != "" {
			bot, _ := client.Call[named](c.ctx, c.api, client.Request{Route: "/bots/{}", IDs: []string{id}})
			names[id] = bot.Name
		}
		return cmp.Or(names[id], id)
	}
}
