// Package protocol holds what the server and its client must agree on, so that neither imports the other.
package protocol

import "docket/domain/fault"

// Prefix is where the versioned routes are.
const Prefix = "/api/v1"

// A Problem is an error as RFC 9457 has it.
type Problem struct {
	Status int           `json:"status"`
	Title  string        `json:"title"`
	Code   string        `json:"code" doc:"Stable: match on this."`
	Detail string        `json:"detail" doc:"What to do about it."`
	Errors []fault.Field `json:"errors"`
}

// The live feed's own close codes.
const (
	// CloseAccessEnded says that the token has ended, or that its holder was removed from their last workspace.
	CloseAccessEnded = 4401
	// CloseResume says to connect again, after the last position received.
	CloseResume = 4408
	// CloseViewChanged says that what the reader may see has changed, so that its lists must be read again.
	// The close's reason is the position that the feed has reached.
	CloseViewChanged = 4409
)
