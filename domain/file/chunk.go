package file

import (
	"fmt"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"docket/domain/event"
	"docket/domain/prose"
)

// Files is the category of the streams that hold files' content. Each holds one file's chunks, in order, and nothing else.
var Files = event.NewCategory("file", event.On(event.NoTopic),
	event.Of(ChunkAdded{Span: Span{Size: 4}, Content: []byte("test")}, func(e ChunkAdded) string {
		return fmt.Sprintf("Stored %s of a file, from byte %d", sizeInWords(e.Size), e.Offset)
	}),
)

// ChunkSize is that of every chunk but a file's last. It can never change, as an upload resumes by counting chunks.
const ChunkSize = 512 << 10

// A Span says which part of its file a chunk is.
type Span struct {
	Offset int64 `json:"offset"`
	Size   int64 `json:"size"`
}

// ChunkAdded holds the next part of a file.
type ChunkAdded struct {
	Span
	Content []byte `json:"content,omitempty" doc:"Only the audit export and a proof have it. The history, the live feed and webhooks do not."`
}

func (ChunkAdded) EventType() string { return "file.chunk_added" }

// WithoutContent returns any event's payload as it may be copied out of the log, which for a chunk is only its span.
func WithoutContent(eventType string, payload jsontext.Value) jsontext.Value {
	if eventType != (ChunkAdded{}).EventType() {
		return payload
	}
	var span Span
	if json.Unmarshal(payload, &span) != nil {
		return nil
	}
	payload, _ = json.Marshal(span) // two numbers cannot fail
	return payload
}

func sizeInWords(size int64) string {
	switch {
	case size >= 1<<20:
		return fmt.Sprintf("%.1f MiB", float64(size)/(1<<20))
	case size >= 1<<10:
		return fmt.Sprintf("%.1f KiB", float64(size)/(1<<10))
	}
	return prose.Count(size, "byte")
}
