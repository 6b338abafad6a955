package tool

import "slices"

// A Policy says what must happen before a tool is called.
type Policy string

// The policies, loosest first.
const (
	Auto        Policy = "auto"
	Approve     Policy = "approve"
	ApproveDual Policy = "approve-dual"
	Deny        Policy = "deny"
)

// Policies lists them, loosest first.
var Policies = []Policy{Auto, Approve, ApproveDual, Deny}

// Approvals says how many different people must agree to a call that is not denied.
func (p Policy) Approvals() int { return slices.Index(Policies, p) }

// A Ruling is what an admin has said of a tool, as it was defined then.
type Ruling struct {
	Policy Policy `json:"policy" enum:"auto,approve,approve-dual,deny"`
	// A server's own hints are not trusted for this.
	Repeatable bool   `json:"repeatable,omitzero" doc:"A call that was interrupted may be made again without asking."`
	Digest     string `json:"digest,omitempty" doc:"Of the tool as it was reviewed. If given, the command is refused unless it still is so."`
}

// On returns what the ruling comes to for a tool as it is now. Trust does not outlast the definition
// that earned it, but caution does; and a tool of which nothing was said needs approval.
func (r Ruling) On(d Definition) Ruling {
	if digest := d.Digest(); r.Digest != digest {
		return Ruling{Policy: r.Cautious().Policy, Digest: digest}
	}
	return r
}

// Cautious returns what is left of the ruling once its tool has changed, or its connector has been removed.
func (r Ruling) Cautious() Ruling {
	return Ruling{Policy: Policies[max(r.Policy.Approvals(), Approve.Approvals())]}
}
