package roster

import (
	"slices"
	"strings"
	"testing"

	"docket/domain/access"
	dt "docket/domain/domaintest"
	"docket/domain/fault"
)

type (
	events  = dt.Events
	example = dt.Example[Bot]
	command = func(*Bot) (events, error)
)

var (
	clerk   = Profile{Name: "Clerk", Title: "Filing", RoleDescription: "File things.", Visibility: Private}
	hired   = BotCreated{ID: "b", Workspace: dt.Workspace, Owner: "builder", Profile: clerk, Origin: FromForm}
	public  = edited(func(p *Profile) { p.Visibility = Public })
	remote  = edited(func(p *Profile) { p.Endpoint = "https://example.com/clerk" })
	desk    = Agent{ID: "desk", Title: "Reader", RoleDescription: "Reads.", SystemPrompt: "Read closely."}
	shipped = BotCreated{ID: "desk", Profile: desk.profile(), SystemPrompt: "Read closely.", Origin: FromPackage}

	skillGrant, toolGrant, folioGrant = Grant{GrantSkill, "triage"}, Grant{GrantTool, "crm.find"}, Grant{GrantFolio, "d.1"}
)

func edited(change func(*Profile)) ConfigurationChanged {
	profile := clerk
	change(&profile)
	return ConfigurationChanged{Change: Edited, Profile: profile}
}

func granted(g Grant) ConfigurationChanged { return ConfigurationChanged{Change: Granted, Grant: g} }
func revoked(g Grant) ConfigurationChanged { return ConfigurationChanged{Change: Revoked, Grant: g} }

func edits(by access.Principal, edit ProfileEdit) command {
	return func(b *Bot) (events, error) { return b.Edit(by, edit) }
}

func retires(by access.Principal) command {
	return func(b *Bot) (events, error) { return b.Retire(by) }
}

func duplicates(b *Bot) (events, error) { return b.Duplicate(dt.Colleague, "copy", dt.Workspace, "") }

func grants(by access.Principal, g Grant) command {
	return func(b *Bot) (events, error) {
		if err := b.MayGrant(by, g); err != nil {
			return nil, err
		}
		return b.Grant(g)
	}
}

func revokes(by access.Principal, g Grant) command {
	return func(b *Bot) (events, error) { return b.Revoke(by, g) }
}

func TestCreating(t *testing.T) {
	creates := func(change func(*Profile)) command {
		return func(*Bot) (events, error) { return Create(dt.Builder, "b", dt.Workspace, edited(change).Profile) }
	}
	dt.Run(t, Bots, nil, []example{
		{Name: "private and granted nothing", When: creates(func(p *Profile) { p.Visibility = "" }), Then: events{hired}},
		{Name: "every fault at once", When: creates(func(p *Profile) { *p = Profile{Visibility: "loud"} }), Refused: "invalid name title role_description visibility"},
		{Name: "an endpoint that is not http", When: creates(func(p *Profile) { p.Endpoint = "ftp://example.com" }), Refused: "invalid endpoint"},
		{Name: "a password in the endpoint", When: creates(func(p *Profile) { p.Endpoint = "https://a:b@example.com" }), Refused: "invalid endpoint"},
	})
}

func TestChanging(t *testing.T) {
	retitle, retitled := ProfileEdit{Title: new("Post")}, events{edited(func(p *Profile) { p.Title = "Post" })}
	long := strings.Repeat("é", fault.MaxLine)
	copied := func(name string) events {
		profile := edited(func(p *Profile) { p.Name = name }).Profile
		return events{BotCreated{ID: "copy", Workspace: dt.Workspace, Owner: "colleague", Profile: profile, Origin: FromDuplicate, DuplicateOf: "b"}}
	}
	dt.Run(t, Bots, events{hired}, []example{
		{Name: "its owner edits", When: edits(dt.Builder, retitle), Then: retitled},
		{Name: "an admin edits", When: edits(dt.Admin, retitle), Then: retitled},
		{Name: "nothing new", When: edits(dt.Builder, ProfileEdit{Name: new("Clerk")})},
		{Name: "a blank role", When: edits(dt.Builder, ProfileEdit{RoleDescription: new("")}), Refused: "invalid role_description"},
		{Name: "a private one is hidden", When: edits(dt.Owner, retitle), Refused: "not_found"},
		{Name: "a public one is still its owner's", Given: events{public}, When: edits(dt.Colleague, retitle), Refused: "forbidden"},
		{Name: "it edits itself", When: edits(dt.BotOf(dt.Builder, "b"), retitle), Refused: "forbidden"},
		{Name: "a remote one stays remote", Given: events{remote}, When: edits(dt.Builder, ProfileEdit{Endpoint: new("")}), Refused: "invalid endpoint"},
		{Name: "retiring", When: retires(dt.Builder), Then: events{BotRetired{}}},
		{Name: "a colleague retires it", Given: events{public}, When: retires(dt.Colleague), Refused: "forbidden"},
		{Name: "a retired one is gone", Given: events{BotRetired{}}, When: edits(dt.Admin, retitle), Refused: "not_found"},
		{Name: "a copy is private and granted nothing", Given: events{public, granted(toolGrant)}, When: duplicates, Then: copied("Clerk (copy)")},
		{
			Name: "a copy's name fits", Given: events{edited(func(p *Profile) { p.Name = long })},
			When: duplicates, Then: copied(strings.Repeat("é", fault.MaxLine-7) + " (copy)"),
		},
	})
}

func TestWhatTheProfileShowsIsWhatTheModelReceives(t *testing.T) {
	rewrites := edits(dt.Builder, ProfileEdit{RoleDescription: new("Shred things.")})
	for _, x := range []struct {
		name  string
		given events
		when  command
		want  string
	}{
		{"a new role", events{hired}, rewrites, "Shred things."},
		{"a new name", events{hired}, edits(dt.Builder, ProfileEdit{Name: new("Porter")}), "File things."},
		{"a copy of an edited one", events{hired, edited(func(p *Profile) { p.RoleDescription = "Sort." })}, duplicates, "Sort."},
		{"a copy of a package's", events{shipped}, duplicates, "Read closely."},
		{"a remote one's new role", events{hired, remote}, rewrites, ""},
		{"a copy of a remote one", events{hired, remote}, duplicates, ""},
	} {
		decided, err := x.when(dt.Fold[Bot](t, Bots, x.given))
		b := dt.Fold[Bot](t, Bots, slices.Concat(x.given, decided))
		if got := b.Instruction(b.SystemPrompt); err != nil || got != x.want || got != "" && got != b.RoleDescription {
			t.Errorf("%s: shows %q and runs on %q (%v), want %q", x.name, b.RoleDescription, got, err, x.want)
		}
	}
}

func TestGrants(t *testing.T) {
	dt.Run(t, Bots, events{hired, public}, []example{
		{Name: "its owner grants a skill", When: grants(dt.Builder, skillGrant), Then: events{granted(skillGrant)}},
		{Name: "a colleague grants a skill", When: grants(dt.Colleague, skillGrant), Refused: "forbidden"},
		{Name: "an admin grants a tool", When: grants(dt.Admin, toolGrant), Then: events{granted(toolGrant)}},
		{Name: "its owner grants a tool", When: grants(dt.Builder, toolGrant), Refused: "forbidden"},
		{Name: "any builder grants a folio", When: grants(dt.Colleague, folioGrant), Then: events{granted(folioGrant)}},
		{Name: "a viewer grants a folio", When: grants(dt.Viewer, folioGrant), Refused: "forbidden"},
		{Name: "a coworker grants", When: grants(dt.BotOf(dt.Admin, "b"), toolGrant), Refused: "forbidden"},
		{Name: "nonsense", When: grants(dt.Admin, Grant{Kind: "all"}), Refused: "invalid kind ref"},
		{Name: "a wildcard", When: grants(dt.Admin, Grant{GrantTool, "*"}), Refused: "invalid ref"},
		{Name: "twice", Given: events{granted(skillGrant)}, When: grants(dt.Builder, skillGrant)},
		{Name: "past the limit", Given: slices.Repeat(events{granted(folioGrant)}, MaxGrants), When: grants(dt.Builder, skillGrant), Refused: "invalid ref"},
		{Name: "its owner revokes a tool", Given: events{granted(toolGrant)}, When: revokes(dt.Builder, toolGrant), Then: events{revoked(toolGrant)}},
		{Name: "a colleague revokes a tool", Given: events{granted(toolGrant)}, When: revokes(dt.Colleague, toolGrant), Refused: "forbidden"},
		{Name: "revoking twice", Given: events{granted(skillGrant), revoked(skillGrant)}, When: revokes(dt.Builder, skillGrant)},
	})
}

func TestAPackagesCoworkerChangesOnlyWithThePackage(t *testing.T) {
	ships := func(a Agent) command { return func(b *Bot) (events, error) { return b.Ship(a), nil } }
	withdraws := func(b *Bot) (events, error) { return b.Withdraw(), nil }
	skilled, next := desk, desk
	skilled.Skills = []Slug{"triage", "triage"}
	next.SystemPrompt, next.Tools = "Skim.", []string{"crm.find"}
	first := events{shipped, granted(skillGrant)}
	dt.Run(t, Bots, nil, []example{{Name: "the first start", When: ships(skilled), Then: first}})
	dt.Run(t, Bots, first, []example{
		{Name: "the next start", When: ships(skilled)},
		{Name: "a new release", When: ships(next), Then: events{
			ConfigurationChanged{Change: Edited, Profile: desk.profile(), SystemPrompt: "Skim."}, revoked(skillGrant), granted(toolGrant),
		}},
		{Name: "it leaves", When: withdraws, Then: events{BotRetired{}}},
		{Name: "it has left", Given: events{BotRetired{}}, When: withdraws},
		{Name: "it returns", Given: events{BotRetired{}}, When: ships(skilled), Then: first},
		{Name: "an edit", When: edits(dt.Admin, ProfileEdit{Name: new("X")}), Refused: "protected"},
		{Name: "retiring", When: retires(dt.Outsider), Refused: "protected"},
		{Name: "a grant", When: grants(dt.Admin, toolGrant), Refused: "protected"},
		{Name: "a revocation", When: revokes(dt.Admin, skillGrant), Refused: "protected"},
	})
}
