package api

import (
	"net/http"

	"docket/commands"
	"docket/domain/access"
)

// Me is the caller.
type Me struct {
	ID         string                             `json:"id"`
	Name       string                             `json:"name"`
	Role       string                             `json:"role" enum:"admin,member,auditor,bot,host"`
	Kind       access.ActorKind                   `json:"kind" enum:"person,bot,host"`
	Token      access.TokenID                     `json:"token_id"`
	ReadOnly   bool                               `json:"read_only,omitzero"`
	Workspaces map[access.WorkspaceID]access.Role `json:"workspaces" doc:"A person's role in each workspace that they belong to."`
}

// NewPerson asks for a person.
type NewPerson struct {
	Name  string                `json:"name" example:"Legal Lead"`
	Role  access.DeploymentRole `json:"role,omitempty" enum:"admin,member,auditor" doc:"By default, member." example:"member"`
	Email access.Email          `json:"email,omitempty" doc:"By which single sign-on may find them."`
}

// Successor is who takes over a person's work.
type Successor struct {
	To access.PersonID `json:"to" doc:"A builder wherever there is something to own, and a member wherever there is something to approve." example:"0199c3a2-5b1e-7c40-9d2a-6f3b8e1a4c57"`
}

// Membership is a person's place in a workspace.
type Membership struct {
	Role access.Role `json:"role" enum:"owner,builder,viewer"`
}

// InWorkspace says where something is made.
type InWorkspace struct {
	Workspace access.WorkspaceID `json:"workspace_id,omitempty" doc:"May be left out by a caller who belongs to only one."`
}

func (in InWorkspace) of(r *request) access.WorkspaceID {
	return either(r, "workspace_id", in.Workspace)
}

// NewProject asks for a project.
type NewProject struct {
	access.Cover
	InWorkspace
}

func (s *server) accessRoutes() {
	query(s, "getMe", "/me", "Say who the token belongs to", func(r *request, _ none) (Me, error) {
		me := Me{ID: r.by.ID, Name: r.by.Name, Role: string(r.by.DeploymentRole()), Kind: r.by.Kind, Token: r.by.Token, ReadOnly: r.by.ReadOnly, Workspaces: r.by.Roles}
		if r.by.Confined() {
			me.Role, me.Workspaces = string(r.by.Kind), nil
		}
		return me, nil
	})
	query(s, "listPeople", "/people", "List people", byQuery(s.Views.People))
	command(s, creating("createPerson", "/people", "Add a person"), func(r *request, b NewPerson) (commands.Answer, error) {
		return s.Commands.CreatePerson(r.ctx, r.call, access.PersonCreated{Name: b.Name, Role: b.Role, Email: b.Email})
	})
	command(s, changing("editPerson", http.MethodPatch, "/people/{id}", "Rename a person, or change their role"), withIDAndBody(s.Commands.EditPerson))
	command(s, changing("handOver", http.MethodPost, "/people/{id}/handover", "Hand a person's coworkers, hosts, buildouts and waiting approvals to another"),
		func(r *request, b Successor) (commands.Answer, error) {
			return s.Commands.HandOver(r.ctx, r.call, access.Handover{From: path[access.PersonID](r, "id"), To: b.To})
		})
	command(s, changing("setEmail", http.MethodPut, "/people/{id}/email", "Say by which address single sign-on may find a person"),
		func(r *request, b access.EmailSet) (commands.Answer, error) {
			return s.Commands.SetEmail(r.ctx, r.call, path[access.PersonID](r, "id"), b.Email)
		})
	command(s, changing("disablePerson", http.MethodPost, "/people/{id}/disable", "End a person's sessions, tokens, sockets, runs and jobs"),
		withID(s.Commands.DisablePerson))
	command(s, changing("enablePerson", http.MethodPost, "/people/{id}/enable", "Let a person back in. Their old tokens stay ended"),
		withID(s.Commands.EnablePerson))

	query(s, "listTokens", "/tokens", "List tokens", byQuery(s.Views.Tokens))
	command(s, creating("issuePersonToken", "/people/{id}/tokens", "Give a person a token").forAuditorsToo(), withIDAndBody(s.Commands.IssuePersonToken))
	command(s, changing("revokeToken", http.MethodDelete, "/tokens/{id}", "Revoke a token").forAuditorsToo(), withID(s.Commands.RevokeToken))

	s.workspaceRoutes()
	s.projectRoutes()
}

func (s *server) workspaceRoutes() {
	id := func(r *request) access.WorkspaceID { return path[access.WorkspaceID](r, "id") }

	query(s, "listWorkspaces", "/workspaces", "List workspaces", byQuery(s.Views.ChosenWorkspaces))
	query(s, "getWorkspace", "/workspaces/{id}", "Get a workspace", byID(s.Views.Workspace))
	command(s, creating("createWorkspace", "/workspaces", "Open a workspace"), withBody(s.Commands.CreateWorkspace))
	command(s, changing("editWorkspace", http.MethodPatch, "/workspaces/{id}", "Change a workspace's name or guide"), withIDAndBody(s.Commands.EditWorkspace))

	command(s, changing("setRules", http.MethodPut, "/workspaces/{id}/rules", "Say what a workspace requires beyond the usual"),
		withIDAndBody(s.Commands.SetRules))

	query(s, "listMembers", "/workspaces/{id}/members", "List a workspace's members", byIDAndQuery(s.Views.Members))
	command(s, changing("setMember", http.MethodPut, "/workspaces/{id}/members/{person}", "Add a member, or change their role"),
		func(r *request, b Membership) (commands.Answer, error) {
			return s.Commands.SetMember(r.ctx, r.call, id(r), path[access.PersonID](r, "person"), b.Role)
		})
	command(s, changing("removeMember", http.MethodDelete, "/workspaces/{id}/members/{person}", "Remove a member"),
		func(r *request, _ none) (commands.Answer, error) {
			return s.Commands.RemoveMember(r.ctx, r.call, id(r), path[access.PersonID](r, "person"))
		})
}

func (s *server) projectRoutes() {
	query(s, "listProjects", "/projects", "List projects", byQuery(s.Views.Projects))
	query(s, "getProject", "/projects/{id}", "Get a project", byID(s.Views.Project))
	command(s, creating("createProject", "/projects", "Open a project"), func(r *request, b NewProject) (commands.Answer, error) {
		return s.Commands.CreateProject(r.ctx, r.call, b.of(r), b.Cover)
	})
	command(s, changing("editProject", http.MethodPatch, "/projects/{id}", "Change a project's name or guide"), withIDAndBody(s.Commands.EditProject))
}
