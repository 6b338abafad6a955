// Package eventformat writes events in the forms that other programs read.
package eventformat

import (
	"io"

	"docket/eventstore"
)

// A Name is that of a format.
type Name string

// The formats.
const (
	CSV         Name = "csv"
	CloudEvents Name = "cloudevents"
)

// An Encoder writes a file of events.
type Encoder interface {
	Encode(*eventstore.Event) error
	// Close ends the file, and leaves its writer open.
	Close() error
}

var formats = map[Name]struct {
	mediaType, extension string
	newEncoder           func(io.Writer) Encoder
}{
	CSV:         {"text/csv; charset=utf-8", ".csv", newCSVEncoder},
	CloudEvents: {"application/cloudevents-batch+json", ".json", newBatchEncoder},
}

// MediaType returns the format's Content-Type.
func (n Name) MediaType() string { return formats[n].mediaType }

// Extension returns how the names of the format's files end.
func (n Name) Extension() string { return formats[n].extension }

// NewEncoder begins a file.
func (n Name) NewEncoder(w io.Writer) Encoder { return formats[n].newEncoder(w) }
