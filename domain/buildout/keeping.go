package buildout

import (
	"slices"

	"docket/domain/access"
	"docket/domain/event"
	"docket/domain/fault"
)

type (
	// VersionDiscarded takes an unpublished version off the board for good. Its number is not used again.
	VersionDiscarded struct{ About }
	// VersionHandedOver gives a version a new owner, who does not become one of its authors.
	VersionHandedOver struct {
		About
		Owner access.PersonID `json:"owner_id"`
	}
)

func (VersionDiscarded) EventType() string  { return "version.discarded" }
func (VersionHandedOver) EventType() string { return "version.handed_over" }

// ArchivableBy admits builders.
func (b *Buildout) ArchivableBy(by access.Principal) error {
	return by.May(access.Builder, "buildout", b.audience)
}

// Discard is for builders. A discarded version's open findings and failed cases still bear on the later ones.
func (b *Buildout) Discard(by access.Principal, number int) ([]event.Event, error) {
	if err := by.May(access.Builder, "buildout", b.audience); err != nil {
		return nil, err
	}
	switch v, err := b.Version(number); {
	case err != nil || v.Discarded:
		return nil, err
	case v.Stage == Publishing:
		return nil, fault.New(fault.Conflict, "wrong_stage", "Version %d is published, so it cannot be discarded. Deprecate it instead.", number)
	case v.Stage == Building:
		return nil, fault.New(fault.Conflict, "wrong_stage", "Version %d is being built. Cancel its build first.", number)
	case !slices.ContainsFunc(b.versions, func(other Version) bool { return other.Number != number && !other.Discarded }):
		return nil, fault.New(fault.Conflict, "last_version", "This is the buildout's only version. Archive the buildout instead.")
	}
	return []event.Event{VersionDiscarded{About{number}}}, nil
}

// latest returns the number of the last version that has not been discarded.
func (b *Buildout) latest() int {
	for _, v := range slices.Backward(b.versions) {
		if !v.Discarded {
			return v.Number
		}
	}
	return 0
}

// maxHandedAtOnce keeps one decision's events within an append.
const maxHandedAtOnce = 200

// HandOver gives some of one person's versions to another. There are more until it returns none.
func (b *Buildout) HandOver(h access.Handover) (events []event.Event) {
	for _, v := range b.versions {
		if v.Owner == h.From && !v.Discarded && len(events) < maxHandedAtOnce {
			events = append(events, VersionHandedOver{About{v.Number}, h.To})
		}
	}
	return events
}
