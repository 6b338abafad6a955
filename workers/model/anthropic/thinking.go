package anthropic

import (
	"encoding/hex"
	"fmt"
	"hash"

	sdk "github.com/anthropics/anthropic-sdk-go/v2"

	"docket/domain/run"
	"docket/workers/model/internal/wire"
)

// An outline is what it takes to send a reply back with its thinking. The API signs each thinking block, and takes it back
// only whole, in its place, and after exactly the system prompt, tools and messages that it followed.
type outline struct {
	// Prefix is the digest of those.
	Prefix string `json:"prefix"`
	// Afresh says that the server had refused the earlier replies' thinking, so the prefix has none.
	Afresh bool    `json:"afresh,omitzero"`
	Parts  []*part `json:"parts"`
}

// A part is one block of a reply. Calls, and a text that is the only one, are not repeated here.
type part struct {
	Type      string `json:"type"`
	Text      string `json:"text,omitempty"`
	Signature string `json:"signature,omitempty"`
}

// The types of parts.
const (
	textPart     = "text"
	callPart     = "tool_use"
	thinkingPart = "thinking"
	redactedPart = "redacted_thinking"
)

func outlineOf(message run.Message) outline { return wire.Unseal[outline](provider, message.Opaque) }

// arrange puts a reply's thinking back among its text and its calls.
func (o outline) arrange(text string, calls []block) (content []block) {
	for _, p := range o.Parts {
		switch {
		case p.Type == thinkingPart:
			content = append(content, sdk.NewThinkingBlock(p.Signature, p.Text))
		case p.Type == redactedPart:
			content = append(content, sdk.NewRedactedThinkingBlock(p.Signature))
		case p.Type == callPart && len(calls) > 0:
			content, calls = append(content, calls[0]), calls[1:]
		case p.Type == textPart && p.Text != "":
			content = append(content, sdk.NewTextBlock(p.Text))
		case p.Type == textPart && !blank(text):
			content = append(content, sdk.NewTextBlock(text))
		}
	}
	return append(content, calls...)
}

// A prefix is the digest of a request, as far as it has been written.
type prefix struct{ sum hash.Hash }

func (p prefix) add(values ...any) {
	for _, v := range values {
		encoded, _ := wire.Marshal(v) // what does not encode here fails the request too
		fmt.Fprintf(p.sum, "%s\n", encoded)
	}
}

func (p prefix) String() string { return hex.EncodeToString(p.sum.Sum(nil)[:16]) }
