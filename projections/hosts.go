package projections

import (
	"context"
	"time"

	"docket/domain/access"
	"docket/domain/event"
	"docket/domain/lane"
	"docket/projections/projector"
)

var hostsProjection = projector.Definition{
	Name:    "hosts",
	Version: 4,
	Follows: []event.Category{lane.Hosts},
	Tables: []projector.Table{{
		Name: "hosts",
		Columns: resourceColumns + `, name TEXT NOT NULL, manifest TEXT NOT NULL, digest TEXT NOT NULL, live_until BIGINT NOT NULL,
			evidence TEXT NOT NULL, shared BIGINT NOT NULL, stopped BIGINT NOT NULL, PRIMARY KEY (resource)`,
		Indexes: listed("workspace, live_until"),
	}},
	Apply: func(w *projector.Writer, e projector.Event) error {
		switch body := e.Body.(type) {
		case lane.HostRegistered:
			w.Insert("{hosts}", withResource(e, body.Audience(), projector.Row{"name": body.Name, "manifest": "", "digest": "", "live_until": 0, "evidence": "", "shared": 0, "stopped": 0}))
		case lane.HostAdvertised:
			w.Exec(`UPDATE {hosts} SET manifest = ?, digest = ? WHERE resource = ?`, asJSON(body.Manifest), body.Digest, e.Resource)
		case lane.HostSeen:
			w.Exec(`UPDATE {hosts} SET live_until = ?, stopped = 0 WHERE resource = ?`, body.Until.UnixMicro(), e.Resource)
		case lane.HostStopped:
			w.Exec(`UPDATE {hosts} SET stopped = 1 WHERE resource = ?`, e.Resource)
		case lane.HostShared:
			w.Exec(`UPDATE {hosts} SET shared = ? WHERE resource = ?`, map[bool]int{true: 1}[body.Shared], e.Resource)
		case lane.HostHandedOver:
			w.Exec(`UPDATE {hosts} SET owner = ?, shared = 0, stopped = 1 WHERE resource = ?`, body.To, e.Resource)
		case lane.HostVerified:
			w.Exec(`UPDATE {hosts} SET evidence = ? WHERE resource = ?`,
				asJSON(Evidence{Event: e.ID, Time: e.Time, Digest: body.Digest, Receipt: body.Receipt.Hash}), e.Resource)
		case lane.HostRetired:
			w.Exec(`DELETE FROM {hosts} WHERE resource = ?`, e.Resource)
		}
		setVersion(w, e, "{hosts}")
		return nil
	},
}

// A PublicState is what there is evidence for.
type PublicState string

// The public states.
const (
	Unverified PublicState = "unverified"
	Verified   PublicState = "verified"
)

// Evidence is a host's last verification.
type Evidence struct {
	Event   string    `json:"event_id"`
	Time    time.Time `json:"time"`
	Digest  string    `json:"manifest_digest"`
	Receipt string    `json:"receipt_hash"`
}

// A Host is a row of the support matrix.
type Host struct {
	ID          lane.HostID        `json:"id"`
	Name        string             `json:"name"`
	Workspace   access.WorkspaceID `json:"workspace_id"`
	Owner       access.PersonID    `json:"owner_id"`
	Shared      bool               `json:"shared" doc:"Whether it takes the jobs of others than its owner."`
	Kind        lane.Kind          `json:"kind,omitempty"`
	Label       lane.Label         `json:"support_label" enum:"supported,custom,unsupported" doc:"What Docket says of its kind. It is no evidence."`
	PublicState PublicState        `json:"public_state" enum:"unverified,verified" doc:"Verified only by a receipt for its present manifest."`
	Evidence    *Evidence          `json:"evidence,omitzero"`
	LiveUntil   time.Time          `json:"live_until,omitzero" doc:"After which, with no further sign of life, it is silent."`
	Live        bool               `json:"live"`
	Substrate   lane.Substrate     `json:"substrate,omitempty" enum:"tmux,native,subagent,serial" doc:"The rung that a job would get."`
	Manifest    *lane.Manifest     `json:"manifest,omitzero"`
	Stamp
}

var hosts = source[Host]{
	what: "host", columns: stampColumns + `, t.resource, t.name, t.workspace, t.owner, t.manifest, t.digest, t.live_until, t.evidence, t.shared = 1, t.stopped = 1`, from: `{hosts} t`,
	fields: func(h *Host) ([]any, func() int) {
		var (
			digest  string
			stopped bool
		)
		return h.before(&h.ID, &h.Name, &h.Workspace, &h.Owner, asJSON(&h.Manifest), &digest, (*micros)(&h.LiveUntil), asJSON(&h.Evidence), &h.Shared, &stopped), func() int {
			if h.Manifest != nil {
				h.Kind, h.Substrate = h.Manifest.Kind, h.Manifest.Rung()
			}
			h.Label, h.Live, h.PublicState = h.Kind.Label(), !stopped && time.Now().Before(h.LiveUntil), Unverified
			if h.Evidence != nil && h.Evidence.Digest == digest {
				h.PublicState = Verified
			}
			return 0
		}
	},
}

// Hosts lists the support matrix.
func (v *Views) Hosts(ctx context.Context, by access.Principal, scope Scope) (List[Host], error) {
	return hosts.list(ctx, v, v.hosts, scope.filter(by), scope.Page)
}

// Host returns one host.
func (v *Views) Host(ctx context.Context, by access.Principal, id lane.HostID) (Host, error) {
	return hosts.get(ctx, v, v.hosts, visibleTo(by, "t").and("t.resource = ?", id))
}

// LiveHosts implements the commands' directory.
func (v *Views) LiveHosts(ctx context.Context, in access.WorkspaceID, now time.Time) ([]lane.HostID, error) {
	return firstOfColumn[lane.HostID](ctx, v, v.hosts, maxLimit, `SELECT resource FROM {hosts} WHERE workspace = ? AND live_until > ?`, in, now.UnixMicro())
}

// JobsOn implements the commands' directory.
func (v *Views) JobsOn(ctx context.Context, host lane.HostID) ([]lane.JobID, error) {
	return column[lane.JobID](ctx, v, v.jobs, `SELECT DISTINCT job FROM {lanes} WHERE host = ? AND state = 'running'`, host)
}
