package lane

import (
	"fmt"
	"time"

	"docket/domain/access"
	"docket/domain/event"
	"docket/domain/fault"
	"docket/domain/prose"
)

// Hosts is the category of hosts' streams.
var Hosts = event.NewCategory("host", event.On(event.JobsTopic),
	event.Of(HostRegistered{Name: "Build machine"}, func(e HostRegistered) string { return "Registered the host " + prose.Quoted(e.Name) }),
	event.Of(HostAdvertised{}, "The host said what it can do"),
	event.Of(HostSeen{}, "The host checked in"),
	event.Of(HostVerified{}, "The host was verified"),
	event.Of(HostShared{Shared: true}, func(e HostShared) string {
		if e.Shared {
			return "Shared the host with its workspace"
		}
		return "Stopped sharing the host"
	}),
	event.Of(HostHandedOver{}, func(e HostHandedOver, name event.Namer) string { return "Handed the host to " + name(string(e.To)) }),
	event.Of(HostStopped{}, "The host stopped"),
	event.Of(HostRetired{}, "Retired the host"),
)

type (
	// HostRegistered adds a host to a workspace. It gets no work until it has advertised.
	HostRegistered struct {
		ID        HostID             `json:"host_id"`
		Name      string             `json:"name"`
		Workspace access.WorkspaceID `json:"workspace_id"`
		Owner     access.PersonID    `json:"owner_id"`
	}
	// HostAdvertised replaces a host's manifest.
	HostAdvertised struct {
		Manifest Manifest `json:"manifest"`
		Digest   string   `json:"digest"`
	}
	// HostSeen is a host's sign of life.
	HostSeen struct {
		Until time.Time `json:"until"` // after which, with no other, it is silent
	}
	// HostVerified is the evidence that a host ran a lane, as the manifest with this digest describes it.
	HostVerified struct {
		Digest  string  `json:"digest"`
		Receipt Receipt `json:"receipt"`
	}
	// HostShared says whether a host takes the jobs of everyone in its workspace, or only its owner's.
	HostShared struct {
		Shared bool `json:"shared"`
	}
	// HostHandedOver gives a host a new owner. Its earlier tokens end, and so does its sharing, which is for an owner to offer.
	HostHandedOver struct{ access.Handover }
	// HostStopped is a host's word that it is going away, until its next sign of life.
	HostStopped struct{}
	// HostRetired ends a host, and its tokens.
	HostRetired struct{}
)

func (HostRegistered) EventType() string { return "host.registered" }
func (HostAdvertised) EventType() string { return "host.advertised" }
func (HostSeen) EventType() string       { return "host.seen" }
func (HostVerified) EventType() string   { return "host.verified" }
func (HostShared) EventType() string     { return "host.sharing_changed" }
func (HostHandedOver) EventType() string { return "host.handed_over" }
func (HostStopped) EventType() string    { return "host.stopped" }
func (HostRetired) EventType() string    { return "host.retired" }

// Audience implements access.Founding.
func (e HostRegistered) Audience() access.Audience {
	return access.Audience{Resource: string(e.ID), Reach: access.ReachWorkspace, Workspace: e.Workspace, Owner: e.Owner}
}

// A Label is what Docket says of a kind of host. It is no evidence that any one host works.
type Label string

// The labels.
const (
	Supported   Label = "supported"   // Docket has an adapter for the program
	Custom      Label = "custom"      // the host's operator has configured a command
	Unsupported Label = "unsupported" // it is given no work
)

// Label returns the kind's.
func (k Kind) Label() Label {
	switch k {
	case Claude, Codex, OpenCode:
		return Supported
	case Command:
		return Custom
	default:
		return Unsupported
	}
}

// A Host is a machine that runs lanes.
type Host struct {
	HostRegistered
	Active     bool
	advertised HostAdvertised
	liveUntil  time.Time
	stopped    bool
	hadFolder  bool
	verified   string
	shared     bool
	// withdrawn tells a host that was shared from one that never was, whose jobs from before there was sharing may finish.
	withdrawn bool
}

// Evolve implements event.State.
func (h *Host) Evolve(e event.Event, _ int64) {
	switch e := e.(type) {
	case HostRegistered:
		h.HostRegistered, h.Active = e, true
	case HostAdvertised:
		h.advertised, h.hadFolder = e, h.hadFolder || e.Manifest.SharesFolder()
	case HostSeen:
		h.liveUntil, h.stopped = e.Until, false
	case HostStopped:
		h.stopped = true
	case HostShared:
		h.shared, h.withdrawn = e.Shared, !e.Shared
	case HostHandedOver:
		h.Owner, h.shared, h.withdrawn, h.stopped = e.To, false, true, true
	case HostVerified:
		h.verified = e.Digest
	case HostRetired:
		h.Active = false
	}
}

// Register adds a host where the caller has been found to be a builder.
func Register(by access.Principal, id HostID, in access.WorkspaceID, name string) ([]event.Event, error) {
	var c fault.Check
	if c.Line("name", name); c.Err() != nil {
		return nil, c.Err()
	}
	return []event.Event{HostRegistered{ID: id, Name: name, Workspace: in, Owner: by.Person}}, nil
}

// manageableBy admits the host's owner, the workspace's owners and admins.
func (h *Host) manageableBy(by access.Principal) error {
	if !h.Active {
		return fault.NotFound("host")
	}
	if by.Person == h.Owner {
		return by.May(access.Builder, "host", h.Audience())
	}
	return by.May(access.Owner, "host", h.Audience())
}

// Holder returns the host as the holder of a new token.
func (h *Host) Holder(by access.Principal) (access.Holder, error) {
	return access.Holder{ID: string(h.ID), Kind: access.KindHost, Person: h.Owner}, h.manageableBy(by)
}

// Retire ends the host.
func (h *Host) Retire(by access.Principal) ([]event.Event, error) {
	if err := h.manageableBy(by); err != nil {
		return nil, err
	}
	return []event.Event{HostRetired{}}, nil
}

// Share lets other people's jobs run on the owner's machine, so it is for the owner alone. Whoever may retire the host may take it back.
func (h *Host) Share(by access.Principal, shared bool) ([]event.Event, error) {
	switch err := h.manageableBy(by); {
	case err != nil:
		return nil, err
	case shared && by.Person != h.Owner:
		return nil, fault.Denied("Only the host's owner may share it.")
	case shared == h.shared:
		return nil, nil
	}
	return []event.Event{HostShared{Shared: shared}}, nil
}

var errHostsOnly = fault.Denied("Only the host itself may do this, with its own token, and while its owner is a builder of the workspace.")

func (h *Host) is(by access.Principal) error {
	switch {
	case !h.Active || !by.Sees(h.Audience()):
		return fault.NotFound("host")
	case by.Kind != access.KindHost || !by.Holds(access.Builder, h.Workspace):
		return errHostsOnly
	}
	return nil
}

// Heartbeat notes that the host is there. A host asks for work all the time, so the log hears of it only at each third of the silence.
func (h *Host) Heartbeat(by access.Principal, at Clock) ([]event.Event, error) {
	if err := h.is(by); err != nil || !h.stopped && h.liveUntil.Sub(at.Now) > at.Silence*2/3 {
		return nil, err
	}
	return []event.Event{HostSeen{Until: at.Now.Add(at.Silence)}}, nil
}

// Stop notes that the host has gone.
func (h *Host) Stop(by access.Principal) ([]event.Event, error) {
	if err := h.is(by); err != nil || h.stopped {
		return nil, err
	}
	return []event.Event{HostStopped{}}, nil
}

// Advertise takes the host's manifest.
func (h *Host) Advertise(by access.Principal, file []byte, at Clock) ([]event.Event, error) {
	seen, err := h.Heartbeat(by, at)
	if err != nil {
		return nil, err
	}
	m, err := ParseManifest(file)
	if err != nil {
		return nil, err
	}
	if m.Digest() == h.advertised.Digest {
		return seen, nil
	}
	return append([]event.Event{HostAdvertised{Manifest: m, Digest: m.Digest()}}, seen...), nil
}

// Verify takes the receipt of the host's probe. It speaks for the present manifest, and for no later one.
func (h *Host) Verify(by access.Principal, file []byte) ([]event.Event, error) {
	if err := h.is(by); err != nil {
		return nil, err
	}
	m := h.advertised.Manifest
	if m.Kind.Label() == Unsupported {
		return nil, unavailable("Only a host that has advertised a known kind can be verified.")
	}
	probe := m.Probe()
	receipt, err := ParseReceipt(file, probe.Task, probe.Tier)
	if err == nil && receipt.Status != OK {
		err = invalidAs("receipt", fault.InField("status", "is %s, and only ok verifies a host", receipt.Status))
	}
	if err != nil {
		return nil, err
	}
	return []event.Event{HostVerified{Digest: h.advertised.Digest, Receipt: receipt}}, nil
}

// Candidate returns the host as the router sees it, for a person's job. Whatever is not known fails closed.
func (h *Host) Candidate(person access.PersonID, now time.Time) Candidate {
	c := Candidate{ID: h.ID, Manifest: h.advertised.Manifest, Verified: h.verified == h.advertised.Digest, Stopped: h.stopped, Borrowed: person != h.Owner}
	switch {
	case c.Borrowed && !h.shared:
		c.Unfit = "takes only its owner's jobs, until its owner shares it with `docket host share`"
	case h.advertised.Digest == "":
		c.Unfit = "has not said what it can do"
	case c.Manifest.Kind.Label() == Unsupported:
		c.Unfit = fmt.Sprintf("is of the kind %q, for which there is no adapter", c.Manifest.Kind)
	case !now.Before(h.liveUntil):
		c.Unfit = "has gone silent"
	}
	return c
}
