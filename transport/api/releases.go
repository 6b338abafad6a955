package api

import (
	"net/http"

	"github.com/go-json-experiment/json/jsontext"

	"docket/commands"
	"docket/domain/buildout"
	"docket/domain/roster"
)

type (
	// NewFinding raises something that must be looked into.
	NewFinding struct {
		Text string `json:"text" example:"No case covers a contract without a payment clause."`
	}
	// Resolution says what came of a finding.
	Resolution struct {
		Note string `json:"note,omitempty" example:"A case now covers it."`
	}
	// Promotion quotes the gate that was reviewed.
	Promotion struct {
		Hash string `json:"hash"`
	}
	// ListingChoice opts a version in to the marketplace, or out.
	ListingChoice struct {
		Listed bool `json:"listed"`
	}
	// Bindings replace a bundle's documents and approvers. They grant nothing.
	Bindings struct {
		Bindings map[string]string `json:"bindings,omitempty" doc:"From a source's name to a document's id, and from a human step's id to a person's."`
	}
	// Install asks for a coworker.
	Install struct {
		InWorkspace
		Bindings
	}
	// Upgrade asks for another version.
	Upgrade struct {
		Number int `json:"number,omitzero" doc:"By default, the latest that can be installed." example:"2"`
		Bindings
	}
	// RunInput is what an installed buildout is run on.
	RunInput struct {
		Input jsontext.Value `json:"input"`
	}
)

func (s *server) releaseRoutes() {
	command(s, changing("build", http.MethodPost, versionPath+"/build", "Freeze a version and run its suite"), func(r *request, _ none) (commands.Answer, error) {
		return s.Commands.Build(r.ctx, r.call, versionOf(r))
	})
	command(s, changing("cancelBuild", http.MethodPost, versionPath+"/cancel", "Cancel a version's build"), func(r *request, _ none) (commands.Answer, error) {
		return s.Commands.CancelBuild(r.ctx, r.call, versionOf(r))
	})
	query(s, "getGate", versionPath+"/gate", "Get a version's release gate", func(r *request, _ none) (buildout.Gate, error) {
		return s.Commands.Gate(r.ctx, r.by, versionOf(r))
	})
	command(s, creating("openFinding", versionPath+"/findings", "Open a finding"), func(r *request, b NewFinding) (commands.Answer, error) {
		return s.Commands.OpenFinding(r.ctx, r.call, versionOf(r), b.Text)
	})
	command(s, changing("resolveFinding", http.MethodPost, versionPath+"/findings/{finding}/resolve", "Resolve a finding"),
		func(r *request, b Resolution) (commands.Answer, error) {
			return s.Commands.ResolveFinding(r.ctx, r.call, versionOf(r), path[string](r, "finding"), b.Note)
		})
	command(s, changing("promote", http.MethodPost, versionPath+"/promote", "Publish a version"), func(r *request, b Promotion) (commands.Answer, error) {
		return s.Commands.Promote(r.ctx, r.call, versionOf(r), b.Hash)
	})
	command(s, changing("setListing", http.MethodPut, versionPath+"/listing", "Offer a version to other workspaces, or stop"),
		func(r *request, b ListingChoice) (commands.Answer, error) {
			return s.Commands.SetListing(r.ctx, r.call, versionOf(r), b.Listed)
		})
	command(s, changing("deprecate", http.MethodPost, versionPath+"/deprecate", "End new installs of a version"),
		func(r *request, b Decision) (commands.Answer, error) {
			return s.Commands.Deprecate(r.ctx, r.call, versionOf(r), b.Reason)
		})
}

func (s *server) installRoutes() {
	bot := func(r *request) roster.BotID { return path[roster.BotID](r, "id") }

	command(s, creating("install", versionPath+"/install", "Install a published version as a coworker, granted nothing"), func(r *request, b Install) (commands.Answer, error) {
		return s.Commands.Install(r.ctx, r.call, versionOf(r), b.of(r), b.Bindings.Bindings)
	})
	command(s, changing("upgrade", http.MethodPost, "/bots/{id}/upgrade", "Pin an installed coworker to another version"), func(r *request, b Upgrade) (commands.Answer, error) {
		return s.Commands.Upgrade(r.ctx, r.call, bot(r), b.Number, b.Bindings.Bindings)
	})
	command(s, changing("rollBack", http.MethodPost, "/bots/{id}/rollback", "Undo an installed coworker's last upgrade"), withID(s.Commands.RollBack))
	command(s, creating("runOnInput", "/bots/{id}/runs", "Run an installed coworker on JSON"), func(r *request, b RunInput) (commands.Answer, error) {
		return s.Commands.RunOnInput(r.ctx, r.call, bot(r), b.Input)
	})
}
