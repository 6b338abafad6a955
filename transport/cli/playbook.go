package cli

import (
	"docket/domain/access"
	"docket/projections"
	"docket/transport/api"
	"docket/transport/client"
)

// playbooksCommand sets those of a workspace or a project.
func playbooksCommand(what string, owner arg) command {
	return change(command{name: "playbooks", summary: "Replace the skills that Goldie has in a " + what + " with those given",
		args: []arg{owner, {name: "SKILL", complete: skills, optional: true, repeated: true}}},
		"PUT /"+what+"s/{}/playbooks", func(c *call, r *client.Request) error {
			r.IDs, r.Body = c.args[:1], access.Playbooks{Skills: c.args[1:]}
			return nil
		})
}

// standardCommands are the doc commands that keep documents to a team's standards.
func standardCommands() []command {
	var (
		round = flag{name: "round", kind: numberFlag, help: "only the clauses on which round `N` has proposals pending"}
		title = flag{name: "title", help: "the copy's `TITLE` (default the original's)"}
		into  = flag{name: "project", complete: projects, help: "the `ID` of the project to file it in (default the original's)"}
		lock  = func(c *call, r *client.Request) error {
			r.Body = api.FolioLock{Folio: c.folio()}
			return inDocumentOf(r, c.folio())
		}
	)
	return []command{
		turn(command{name: "review", summary: "Have Goldie review a document against its playbooks", args: []arg{docArg}, flags: []flag{round}},
			"/documents/{}/reviews", body(func(c *call) (review api.NewReview) {
				if optional[string](c, round) != nil {
					review.Round = new(c.number(round))
				}
				return review
			})),
		change(command{name: "lock", summary: "Close a folio, and all beneath it, to proposals", args: []arg{folioArg}}, "POST /documents/{}/lock", lock),
		change(command{name: "unlock", summary: "Open a folio to proposals again", args: []arg{folioArg}}, "POST /documents/{}/unlock", lock),
		change(command{name: "copy", summary: "Start a document from another, such as a template", args: []arg{docArg}, flags: []flag{title, into}},
			"POST /documents/{}/copy", body(func(c *call) api.NewCopy {
				return api.NewCopy{Title: c.text(title), Project: access.ProjectID(c.text(into))}
			})),
	}
}

func lockMark(f projections.Folio) string {
	if f.Locked {
		return "[locked] "
	}
	return ""
}
