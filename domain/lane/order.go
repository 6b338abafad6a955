package lane

import "docket/domain/run"

// Tickets implements run.Asking: a lease that goes to a coworker asks for its run.
func (e Leased) Tickets() []run.Ticket {
	if e.Run == nil {
		return nil
	}
	return []run.Ticket{*e.Run}
}
