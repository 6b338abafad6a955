package seal

import "time"

// A State is what a node has found of its log.
type State string

// The states.
const (
	Checking State = "checking" // the audit at start-up is under way
	Intact   State = "intact"
	Broken   State = "broken"
)

// A Report describes the seal as one node sees it.
type Report struct {
	State     State     `json:"state" enum:"checking,intact,broken"`
	Reason    string    `json:"reason,omitempty"`
	Sealed    int64     `json:"sealed" doc:"Events in the tree."`
	Signed    int64     `json:"signed" doc:"Events that this node's last checkpoint covers."`
	AuditedAt time.Time `json:"audited_at,omitzero" doc:"When this node last compared the whole log with the tree."`
}

// Status says where the seal stands.
func (s *Seal) Status() Report {
	s.mu.Lock()
	defer s.mu.Unlock()
	status := Report{State: Intact, Sealed: s.sealed.size, Signed: s.signed.N, AuditedAt: s.audited}
	if s.breach != nil {
		status.State, status.Reason = Broken, s.breach.Reason
	} else if s.audited.IsZero() {
		status.State = Checking
	}
	return status
}
