package coworkers

import (
	"cmp"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"docket/domain/folio"
	"docket/domain/roster"
	"docket/projections"
	"docket/transport/console/ui"
)

// foliosPerPage bounds the one kind of grant that can run to thousands.
const foliosPerPage = 50

// An offer is something that is granted, or could be, by name.
type offer struct {
	roster.Grant
	name, about, link string
}

// A shelf is one kind of grant: what the coworker holds of it, and what else the visitor could give it.
type shelf struct {
	held, free          []offer
	mayGrant, mayRevoke bool
}

type grants struct {
	coworker
	skills, tools, folios shelf
	documents             []projections.DocumentCover // from which a folio can be chosen
	chosen                folio.DocumentID
	next                  string
}

func grantsPage(v *ui.Visit, c coworker) (ui.Page, error) {
	g := grants{coworker: c, chosen: folio.DocumentID(v.Query.Get("document"))}
	err := errors.Join(g.readSkills(v), g.readTools(v), g.readFolios(v))
	return page(c.Name+"'s grants", grantsOf(g)), err
}

// mayGrant only spares the visitor a button that would be refused.
func (c coworker) mayGrant(v *ui.Visit, kind roster.GrantKind) bool {
	switch kind {
	case roster.GrantSkill:
		return c.manageable
	case roster.GrantTool:
		return c.manageable && v.By.Admin
	default:
		return c.usable && !c.Protected
	}
}

// shelve sorts what exists into what is held and what is not. A grant that names nothing is still shown.
func (c coworker) shelve(v *ui.Visit, kind roster.GrantKind, known []offer, unknown string) shelf {
	s := shelf{mayGrant: c.mayGrant(v, kind), mayRevoke: c.manageable}
	for _, g := range c.Grants {
		if i := slices.IndexFunc(known, func(o offer) bool { return o.Grant == g }); i >= 0 {
			s.held = append(s.held, known[i])
		} else if g.Kind == kind {
			s.held = append(s.held, offer{Grant: g, name: g.Ref, about: unknown})
		}
	}
	s.free = slices.DeleteFunc(known, func(o offer) bool { return c.holds(o.Grant) })
	return s
}

func (g *grants) readSkills(v *ui.Visit) error {
	skills, err := v.Views.Skills(v.Ctx, v.By, projections.Scope{Workspace: g.Workspace, Archived: projections.ArchivedToo, Page: ui.Everything()})
	var known []offer
	for _, s := range skills.Items {
		grant := roster.Grant{Kind: roster.GrantSkill, Ref: string(s.ID)}
		if (s.Protected || !g.Protected) && (!s.Archived || g.holds(grant)) {
			known = append(known, offer{grant, s.Name, s.Description, skillAddress(s)})
		}
	}
	g.skills = g.shelve(v, roster.GrantSkill, known, "")
	return err
}

// readTools lists the connectors' tools for admins, who alone may see them.
func (g *grants) readTools(v *ui.Visit) error {
	if !v.By.Admin {
		g.tools = g.shelve(v, roster.GrantTool, nil, "")
		return nil
	}
	connectors, err := v.Views.Connectors(v.Ctx, v.By, ui.Everything())
	var known []offer
	for _, c := range connectors.Items {
		for _, t := range c.Tools {
			about := strings.TrimSpace("Policy: " + string(t.Policy) + ". " + t.Description)
			known = append(known, offer{Grant: roster.Grant{Kind: roster.GrantTool, Ref: t.Name}, name: t.Name, about: about})
		}
	}
	g.tools = g.shelve(v, roster.GrantTool, known, "No connector serves it at present.")
	return err
}

func (g *grants) readFolios(v *ui.Visit) error {
	may := g.mayGrant(v, roster.GrantFolio)
	g.folios = shelf{mayGrant: may, mayRevoke: may}
	held := slices.DeleteFunc(slices.Clone(g.Grants), func(grant roster.Grant) bool { return grant.Kind != roster.GrantFolio })
	skip, _ := strconv.Atoi(v.Query.Get("after")) // what is no number is the start
	skip = min(max(skip, 0), len(held))
	if held = held[skip:]; len(held) > foliosPerPage {
		held, g.next = held[:foliosPerPage], strconv.Itoa(skip+foliosPerPage)
	}
	for _, grant := range held {
		id := folio.ID(grant.Ref)
		g.folios.held = append(g.folios.held, offer{Grant: grant, name: grantName(v, grant), link: ui.FolioPage(id)})
	}
	if !may {
		return nil
	}

	documents, err := v.Views.Documents(v.Ctx, v.By, projections.Shelf{Scope: projections.Scope{Workspace: g.Workspace, Page: ui.Everything()}})
	g.documents = documents.Items
	if !slices.ContainsFunc(g.documents, func(d projections.DocumentCover) bool { return d.ID == g.chosen }) {
		g.chosen = ""
		return err
	}
	document, err := v.Views.Document(v.Ctx, v.By, g.chosen)
	indents := map[folio.ID]string{}
	for _, f := range document.Folios {
		name := "The whole document"
		if f.ParentID != "" {
			indents[f.ID] = indents[f.ParentID] + "\u2003"
			name = indents[f.ID] + folioName(f)
		}
		if grant := (roster.Grant{Kind: roster.GrantFolio, Ref: string(f.ID)}); !g.holds(grant) {
			g.folios.free = append(g.folios.free, offer{Grant: grant, name: name})
		}
	}
	return err
}

func folioName(f projections.Folio) string {
	return cmp.Or(ui.Excerpt(f.Name), ui.Excerpt(f.Text), "Unnamed "+string(f.Kind))
}

// grantName names a folio by its document and itself. A skill's slug and a tool's name read well as they are.
func grantName(v *ui.Visit, g roster.Grant) string {
	if g.Kind != roster.GrantFolio {
		return g.Ref
	}
	id := folio.ID(g.Ref)
	document, err := v.Views.DocumentCover(v.Ctx, v.By, id.Document())
	if err != nil {
		return "Part of a document that you cannot see"
	}
	switch f, err := v.Views.Folio(v.Ctx, v.By, id); {
	case err != nil:
		return document.Title + " › a removed folio"
	case f.ParentID == "":
		return document.Title + ", all of it"
	default:
		return document.Title + " › " + folioName(f)
	}
}

func revocation(id roster.BotID, g roster.Grant) string {
	return ui.API(http.MethodDelete, "bots", id, "grants") + "?" + url.Values{"kind": {string(g.Kind)}, "ref": {g.Ref}}.Encode()
}

func elementID(prefix string, g roster.Grant) string {
	return prefix + "-" + string(g.Kind) + "-" + url.QueryEscape(g.Ref)
}
