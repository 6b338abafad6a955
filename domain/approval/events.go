package approval

import (
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"docket/domain/access"
	"docket/domain/event"
)

type (
	// Requested puts something to people.
	Requested struct {
		ID       ID              `json:"approval_id"`
		Kind     Kind            `json:"kind" enum:"bot_card,tool,human,outcome_unknown,gate,blocked,plan"`
		Call     string          `json:"call_id,omitempty"`
		Preview  jsontext.Value  `json:"preview"`
		Hash     string          `json:"hash"`
		Needs    int             `json:"needs"`
		Approver access.PersonID `json:"approver_id,omitempty"` // the only one who may decide, if anyone is named
		Expires  time.Time       `json:"expires_at"`
	}
	// Given is one person's agreement.
	Given struct {
		ID     ID     `json:"approval_id"`
		By     string `json:"person_id"`
		Hash   string `json:"hash"`
		Reason string `json:"reason,omitempty"`
	}
	// Reassigned puts a waiting approval to another approver. What it covers, and when it expires, stay as they were.
	Reassigned struct {
		ID ID `json:"approval_id"`
		access.Handover
	}
	// Closed ends the wait, one way or another.
	Closed struct {
		ID     ID     `json:"approval_id"`
		State  State  `json:"state" enum:"pending,approved,denied,expired,cancelled"`
		Reason string `json:"reason,omitempty"`
	}
)

func (Requested) EventType() string  { return "approval.requested" }
func (Given) EventType() string      { return "approval.given" }
func (Reassigned) EventType() string { return "approval.reassigned" }
func (Closed) EventType() string     { return "approval.closed" }

func (Requested) Cause() event.Label  { return event.Preceding }
func (Given) Cause() event.Label      { return event.Preceding }
func (Reassigned) Cause() event.Label { return event.Preceding }
func (Closed) Cause() event.Label     { return event.Preceding }

// Reassignments declares Reassigned, for runs and jobs alike.
var Reassignments = event.Of(Reassigned{}, func(e Reassigned, name event.Namer) string {
	return "Handed an approval to " + name(string(e.To))
}).AlsoOn(event.ApprovalsTopic)
