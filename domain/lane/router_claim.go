package lane

import (
	"slices"

	"docket/domain/access"
	"docket/domain/event"
)

// A Claimant is a host as it is when it asks for work.
type Claimant struct {
	ID HostID
	// OnlyFor is its owner, if sharing has been taken back.
	OnlyFor access.PersonID
	// HasFolder says that jobs may be sharing its work folder, and FolderTaken that a lane of one of them is writing there.
	HasFolder, FolderTaken bool
}

// Claimant returns what a claim must know of the host. One that has moved to a repository may still have jobs from before.
func (h *Host) Claimant() Claimant {
	c := Claimant{ID: h.ID, HasFolder: h.hadFolder}
	if h.withdrawn {
		c.OnlyFor = h.Owner
	}
	return c
}

// Offer lets a host claim a lane, if it still takes this person's jobs. A lane that would write in a shared folder waits for the one that does.
func (j *Job) Offer(to Claimant, at Clock) ([]event.Event, *Assignment) {
	if events := j.TurnAway(to); events != nil {
		return events, nil
	}
	if !to.FolderTaken && !j.HoldsFolder(to.ID) {
		return j.Claim(to.ID, at)
	}
	d := j.draft()
	for i := range d.lanes {
		if l := &d.lanes[i]; d.writesInFolder(l, to.ID) {
			l.offered = false
		}
	}
	return d.Claim(to.ID, at)
}

// HoldsFolder reports whether one of the job's lanes is writing in a host's shared folder.
func (j *Job) HoldsFolder(host HostID) bool {
	return slices.ContainsFunc(j.lanes, func(l lane) bool { return l.held.Lease != "" && j.writesInFolder(&l, host) })
}

func (j *Job) writesInFolder(l *lane, host HostID) bool {
	return j.Repository == "" && l.turn.Host == host && l.turn.Role == Work && l.Permission != Deny && j.route(host).Manifest.SharesFolder()
}

// TurnAway fails the lanes that wait for a host that has ceased to take this person's jobs. Attempts that have begun go on.
func (j *Job) TurnAway(from Claimant) []event.Event {
	if from.OnlyFor == "" || from.OnlyFor == j.Person {
		return nil
	}
	d := j.draft()
	for {
		i := slices.IndexFunc(d.lanes, func(l lane) bool { return l.offered && l.turn.Host == from.ID })
		if i < 0 {
			return d.events
		}
		d.fail(&d.lanes[i], HostUnavailable, "Its host is no longer shared, and takes only its owner's jobs.")
		d.settle()
	}
}
