// Package commands is the one way to change anything. Each use case names a stream and a decision;
// one loop loads the stream, runs the decision and appends what it returns.
package commands

import (
	"cmp"
	"context"
	"time"

	"github.com/google/uuid"
	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/sync/semaphore"

	"docket/commands/secrets"
	"docket/domain/access"
	"docket/domain/lane"
	"docket/domain/llm"
	"docket/domain/roster"
	"docket/domain/run"
	"docket/domain/tool"
	"docket/eventstore"
)

// A Directory finds streams. Its answers are never behind an acknowledged command.
type Directory interface {
	// Principal returns who holds a token, less a bot's grants, or false if nobody does.
	Principal(ctx context.Context, token access.TokenHash) (access.Principal, bool, error)
	// ProjectsIn returns up to two of a workspace's projects that are not archived: enough to tell whether it has just one.
	ProjectsIn(ctx context.Context, workspace access.WorkspaceID) ([]access.ProjectID, error)
	// NamedBy returns the id of the skill or connector that a keyed request was about, or "".
	NamedBy(ctx context.Context, key string) (string, error)
	// Person returns a person's rights, which are none if there is no such person.
	Person(ctx context.Context, id access.PersonID) (access.Principal, error)
	// Order returns the turn that a run answers, which is zero if there is none.
	Order(ctx context.Context, id run.ID) (run.Order, error)
	// Unanswered counts a conversation's or a document's runs that are not over.
	Unanswered(ctx context.Context, thread string) (int, error)
	// PeopleAt and PeopleLinkedTo return those who have an email address, or an account of the identity provider.
	PeopleAt(ctx context.Context, email access.Email) ([]access.PersonID, error)
	PeopleLinkedTo(ctx context.Context, identity access.Identity) ([]access.PersonID, error)
	// Unfinished returns a person's jobs and runs that are not over.
	Unfinished(ctx context.Context, id access.PersonID) ([]lane.JobID, []run.ID, error)
	// RunsByParties returns the runs that are not over, newest first: all of them, or those of a coworker or of a person.
	RunsByParties(ctx context.Context, bot roster.BotID, person access.PersonID) (map[run.Parties][]run.ID, error)
	// LapsedGrants returns the grants that outlived their connector. Those of a program count only if it is the one being replaced.
	LapsedGrants(ctx context.Context, replaced string) (map[roster.BotID][]roster.Grant, error)
	// LiveHosts returns a workspace's hosts that are not silent.
	LiveHosts(ctx context.Context, workspace access.WorkspaceID, now time.Time) ([]lane.HostID, error)
	// JobsFor returns jobs in which a lane waits for a host, oldest first.
	JobsFor(ctx context.Context, host lane.HostID) ([]lane.JobID, error)
	// JobsOn returns those in which it is running a lane.
	JobsOn(ctx context.Context, host lane.HostID) ([]lane.JobID, error)
	JobMemory
	ArchiveDirectory
	HandoverDirectory
	ErasureFinder
	BackupFinder
}

// Surroundings are what a few commands must know of the world outside the log. Set them before the first command.
type Surroundings struct {
	// Secrets knows only the environment's, until it is given storage.
	Secrets *secrets.Store
	// Configured are the operator's models. MayCallModel says why an admin's could not be at an address, or nil, and Try calls one.
	Configured   llm.Lineup
	MayCallModel func(address string) error
	Try          func(context.Context, llm.Model) Trial
	// Jobs are the terms on which lanes are run.
	Jobs lane.Terms
	// Tools asks a connector's server what it offers.
	Tools func(context.Context, tool.Address) ([]tool.Definition, error)
	// EventTypes are all that there are, and CanSign says why a secret cannot sign the deliveries to a URL, or nil.
	EventTypes []string
	CanSign    func(ctx context.Context, name, url string) error
	// OperatorToken is the admin's token, if the operator chose it: no shape would give it away in a text.
	OperatorToken string
	// Scratch is a folder in which large uploads wait to be checked.
	Scratch string
	// RestoredAt is the version that the deployment's stream had when the log was restored, or 0.
	RestoredAt int64
	Backup     Backup
	// ClearLeftovers removes what this node's data folder holds of the read models, beside those in use.
	ClearLeftovers func() error
}

// A Service carries out commands.
type Service struct {
	Surroundings
	log       eventstore.Log
	directory Directory
	streams   *cache
	spooled   *semaphore.Weighted
	wordWork  *semaphore.Weighted
	trusted   *lru.Cache[access.TokenID, struct{}] // that need no confirming after a restore
	now       func() time.Time
}

// New returns a service that writes to a log.
func New(log eventstore.Log, directory Directory) *Service {
	trusted, _ := lru.New[access.TokenID, struct{}](cacheStreams)
	return &Service{
		Surroundings: Surroundings{Secrets: new(secrets.Store)}, log: log, directory: directory, now: time.Now,
		streams: newCache(cacheStreams, cacheBytes), wordWork: semaphore.NewWeighted(wordFilesAtOnce), spooled: semaphore.NewWeighted(maxSpooled), trusted: trusted,
	}
}

// A Call is who issues a command, and on what terms.
type Call struct {
	By access.Principal
	// Key is a digest of an idempotency key and its scope, and Hash of the request. Both may be empty.
	Key, Hash string
	// IfMatch is the version that the stream must have, if the caller cares.
	IfMatch *int64
	// Correlation ties the command's events to others. By default it is the id of the first.
	Correlation string
	// Causation is the id of the event, in another stream, that the command follows from.
	Causation string
	// Sequel says that the command only carries on from its stream's last event, and so belongs with that event's trace.
	Sequel bool

	inArchivesToo bool
}

// An Answer says what a command made or changed.
type Answer struct {
	ID          string              `json:"id"`
	Version     int64               `json:"version" doc:"How many events its stream now holds."`
	Position    eventstore.Position `json:"position"`
	Number      int                 `json:"number,omitzero" doc:"Of a buildout's version, or of a document's round."`
	Run         run.ID              `json:"run_id,omitempty" doc:"Of the run that answers a turn."`
	Bot         roster.BotID        `json:"bot_id,omitempty" doc:"Of an installed coworker."`
	Cases       *int                `json:"cases,omitzero" doc:"In an uploaded suite."`
	Unsupported []string            `json:"unsupported,omitzero" doc:"What an uploaded suite uses that Docket cannot run, or what an imported Word file has that Docket keeps without reading."`
	Token       string              `json:"token,omitempty" doc:"A new token, shown only this once."`

	replayed bool
}

// namespace seeds derived ids. Changing it would break retries and causes across an upgrade.
var namespace = uuid.MustParse("8f1d6c52-3b7e-4c0a-9a55-d0c4e7b1a2f3")

func derive(from string) string { return uuid.NewSHA1(namespace, []byte(from)).String() }

// fresh returns a time-ordered id, which keeps indexes compact.
func fresh() string { return uuid.Must(uuid.NewV7()).String() }

// newID returns the id of what a call makes. A retry derives the same one, and so finds the first attempt's stream.
func (c Call) newID() string {
	if c.Key != "" {
		return derive(c.Key)
	}
	return fresh()
}

func (c Call) actor() eventstore.Actor {
	actor := eventstore.Actor{ID: c.By.ID, Kind: string(c.By.Kind), Via: cmp.Or(c.By.Via, "token:"+string(c.By.Token))}
	if c.By.Confined() {
		actor.OnBehalfOf = string(c.By.Person)
	}
	return actor
}
