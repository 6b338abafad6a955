package access_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"docket/domain/access"
	dt "docket/domain/domaintest"
)

type events = dt.Events

func TestWhoSeesWhat(t *testing.T) {
	ungranted := dt.BotOf(dt.Admin)
	ungranted.ID = "ungranted"
	callers := []access.Principal{dt.Admin, dt.Owner, dt.Builder, dt.Viewer, dt.Outsider, dt.BotOf(dt.Viewer, "r"), ungranted}
	for _, c := range []struct {
		audience access.Audience
		seenBy   string
	}{
		{access.Audience{Reach: access.ReachEveryone}, "admin owner builder viewer outsider bot"},
		{access.Audience{Reach: access.ReachWorkspace, Workspace: dt.Workspace}, "admin owner builder viewer bot"},
		{access.Audience{Reach: access.ReachOwner, Workspace: dt.Workspace, Owner: "builder"}, "admin builder"},
		{access.Audience{Reach: access.ReachOwner, Workspace: dt.Workspace, Owner: "outsider"}, "admin"}, // an owner who has left
		{access.Audience{Reach: access.ReachOwner, Owner: "outsider"}, "admin outsider"},
		{access.Audience{}, "admin"},
	} {
		c.audience.Resource = "r"
		var got []string
		for _, p := range callers {
			if p.Sees(c.audience) {
				got = append(got, p.ID)
			}
		}
		if !slices.Equal(got, strings.Fields(c.seenBy)) {
			t.Errorf("%+v is seen by %v, want %s", c.audience, got, c.seenBy)
		}
	}
}

func TestAWorkspaceMayGoUnnamedWhenThereIsOnlyOne(t *testing.T) {
	both := dt.Builder
	both.Roles = map[access.WorkspaceID]access.Role{"a": access.Builder, "b": access.Viewer}
	for _, c := range []struct {
		by          access.Principal
		named, want access.WorkspaceID
		refused     string
	}{
		{by: dt.Builder, want: dt.Workspace},
		{by: both, named: "b", want: "b"},
		{by: both, refused: "invalid workspace_id"},
		{by: access.Principal{Kind: access.KindPerson}, refused: "forbidden"},
		{by: dt.BotOf(dt.Builder), named: dt.Workspace, refused: "forbidden"},
	} {
		if got, err := c.by.Workspace(c.named); got != c.want || dt.Refusal(err) != c.refused {
			t.Errorf("%+v: got %q, %v", c, got, err)
		}
	}
}

func TestAccessIsLostWithAMembershipButNotWithARole(t *testing.T) {
	if !dt.Outsider.Lost(dt.Builder) || !dt.Owner.Lost(dt.Admin) || dt.Viewer.Lost(dt.Owner) {
		t.Error("want a loss on leaving and on ceasing to be an admin, and none on becoming a viewer")
	}
}

func TestWorkspaces(t *testing.T) {
	type command = func(*access.Workspace) (events, error)
	cover := access.Cover{Name: "Legal"}
	founding := events{access.WorkspaceCreated{ID: dt.Workspace, Cover: cover}, access.MemberSet{Person: "owner", Role: access.Owner}}
	creates := func(by access.Principal) command {
		return func(*access.Workspace) (events, error) { return access.CreateWorkspace(by, dt.Workspace, cover) }
	}
	sets := func(by access.Principal, id access.PersonID, role access.Role) command {
		return func(w *access.Workspace) (events, error) {
			return w.SetMember(by, access.Person{PersonCreated: access.PersonCreated{ID: id}}, role)
		}
	}
	removes := func(by access.Principal, id access.PersonID) command {
		return func(w *access.Workspace) (events, error) { return w.RemoveMember(by, id) }
	}
	renames := func(by access.Principal, name string) command {
		return func(w *access.Workspace) (events, error) { return w.Edit(by, access.CoverEdit{Name: &name}) }
	}
	dt.Run(t, access.Workspaces, nil, []dt.Example[access.Workspace]{
		{Name: "its creator owns it", When: creates(dt.Admin), Then: events{founding[0], access.MemberSet{Person: "admin", Role: access.Owner}}},
		{Name: "only an admin creates one", When: creates(dt.Owner), Refused: "forbidden"},
		{Name: "one that is not there", When: sets(dt.Admin, "x", access.Viewer), Refused: "not_found"},
	})
	dt.Run(t, access.Workspaces, founding, []dt.Example[access.Workspace]{
		{Name: "an owner adds", When: sets(dt.Owner, "x", access.Viewer), Then: events{access.MemberSet{Person: "x", Role: access.Viewer}}},
		{Name: "a builder adds", When: sets(dt.Builder, "x", access.Viewer), Refused: "forbidden"},
		{Name: "an outsider adds", When: sets(dt.Outsider, "x", access.Viewer), Refused: "not_found"},
		{Name: "an unknown person", When: sets(dt.Owner, "", access.Viewer), Refused: "not_found"},
		{Name: "an unknown role", When: sets(dt.Owner, "x", "chief"), Refused: "invalid role"},
		{Name: "the same role", When: sets(dt.Owner, "owner", access.Owner)},
		{Name: "the last owner steps down", When: sets(dt.Owner, "owner", access.Builder), Refused: "last_owner"},
		{Name: "the last owner is removed", When: removes(dt.Admin, "owner"), Refused: "last_owner"},
		{
			Name: "one of two owners leaves", Given: events{access.MemberSet{Person: "x", Role: access.Owner}},
			When: removes(dt.Owner, "owner"), Then: events{access.MemberRemoved{Person: "owner"}},
		},
		{Name: "removing a stranger", When: removes(dt.Owner, "x")},
		{Name: "a builder removes", When: removes(dt.Builder, "owner"), Refused: "forbidden"},
		{Name: "a new name", When: renames(dt.Owner, "Sales"), Then: events{access.WorkspaceEdited{Cover: access.Cover{Name: "Sales"}}}},
		{Name: "the same name", When: renames(dt.Owner, "Legal")},
		{Name: "a name of two lines", When: renames(dt.Owner, "a\nb"), Refused: "invalid name"},
		{Name: "a builder renames", When: renames(dt.Builder, "Sales"), Refused: "forbidden"},
	})
}

func TestProjects(t *testing.T) {
	guides := func(by access.Principal) func(*access.Project) (events, error) {
		return func(p *access.Project) (events, error) { return p.Edit(by, access.CoverEdit{Guide: new("Be brief.")}) }
	}
	created := events{access.ProjectCreated{ID: "j", Workspace: dt.Workspace, Cover: access.Cover{Name: "Leases"}}}
	dt.Run(t, access.Projects, created, []dt.Example[access.Project]{
		{Name: "a builder", When: guides(dt.Builder), Then: events{access.ProjectEdited{Cover: access.Cover{Name: "Leases", Guide: "Be brief."}}}},
		{Name: "a viewer", When: guides(dt.Viewer), Refused: "forbidden"},
		{Name: "an outsider", When: guides(dt.Outsider), Refused: "not_found"},
	})
}

func TestPeople(t *testing.T) {
	type command = func(*access.Person) (events, error)
	creates := func(by access.Principal, name string, role access.DeploymentRole) command {
		return func(*access.Person) (events, error) {
			return access.CreatePerson(by, access.PersonCreated{ID: "viewer", Name: name, Role: role})
		}
	}
	issues := func(by access.Principal) command {
		return func(p *access.Person) (events, error) {
			holder, err := p.Holder(by)
			if err != nil {
				return nil, err
			}
			return access.IssueToken(access.System, access.TokenIssued{ID: "t", Holder: holder, Hash: "hash"}, time.Time{})
		}
	}
	created := events{access.PersonCreated{ID: "viewer", Name: "Viewer", Role: access.Member}}
	issued := events{access.TokenIssued{ID: "t", Holder: access.Holder{ID: "viewer", Kind: access.KindPerson, Person: "viewer"}, Hash: "hash"}}
	dt.Run(t, access.People, nil, []dt.Example[access.Person]{
		{Name: "a member by default", When: creates(dt.Admin, "Viewer", ""), Then: created},
		{Name: "every fault at once", When: creates(dt.Admin, " ", "chief"), Refused: "invalid name role"},
		{Name: "made by a member", When: creates(dt.Owner, "Viewer", ""), Refused: "forbidden"},
		{Name: "made by an admin's coworker", When: creates(dt.BotOf(dt.Admin), "Viewer", ""), Refused: "forbidden"},
		{Name: "a token for nobody", When: issues(dt.Admin), Refused: "not_found"},
		{Name: "a token for someone else", Given: created, When: issues(dt.Owner), Refused: "not_found"},
		{Name: "a token for a coworker's owner", Given: created, When: issues(dt.BotOf(dt.Viewer)), Refused: "not_found"},
	})
	for _, by := range []access.Principal{dt.Viewer, dt.Admin} {
		if got, err := issues(by)(dt.Fold[access.Person](t, access.People, created)); err != nil || !slices.Equal(got, issued) {
			t.Errorf("%s issued %v, %v", by.ID, got, err)
		}
	}
}

func TestRevokingAToken(t *testing.T) {
	revokes := func(by access.Principal) func(*access.Token) (events, error) {
		return func(token *access.Token) (events, error) { return token.Revoke(by) }
	}
	issued := events{access.TokenIssued{ID: "t", Holder: access.Holder{ID: "bot", Kind: access.KindBot, Person: "builder"}}}
	revoked := events{access.TokenRevoked{}}
	dt.Run(t, access.Tokens, issued, []dt.Example[access.Token]{
		{Name: "its person", When: revokes(dt.Builder), Then: revoked},
		{Name: "an admin", When: revokes(dt.Admin), Then: revoked},
		{Name: "again", Given: revoked, When: revokes(dt.Builder)},
		{Name: "the workspace's owner", When: revokes(dt.Owner), Refused: "not_found"},
		{Name: "a coworker", When: revokes(dt.BotOf(dt.Builder)), Refused: "not_found"},
	})
}
