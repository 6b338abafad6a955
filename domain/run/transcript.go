package run

import (
	"fmt"
	"slices"
	"strings"

	"docket/domain/folio"
)

// Transcript returns a finished run's messages as later turns are shown them. Providers refuse a call with no result, so one
// that was never made gets a result that says so. A turn that was refused outright is left out, as a filter
// that stopped it once would stop every transcript that held it.
func (r *Run) Transcript() (messages []Message) {
	if r.Failure.Code == ReplyRefused && len(r.Returned) == 0 {
		return nil
	}
	for _, m := range r.Messages {
		if m.Fault == ReplyRefused || m.Role == Assistant && strings.TrimSpace(m.Text) == "" && len(m.Calls) == 0 {
			continue
		}
		if m.Fault == ReplyCutOff {
			m.Text += "\n\n[This reply was cut off here.]"
		}
		messages = append(messages, m)
	}
	for _, call := range r.pending {
		unmade := Refused(ToolFailed, "The run ended before this call was made.")
		messages = append(messages, Message{Role: Tool, CallID: call.ID, Failed: true, Unanswered: true, Text: unmade.Content})
	}
	return messages
}

// closed ends a turn with a reply, if it has none. Strict chat templates refuse a person's words after anything else.
func closed(turn []Message) []Message {
	if len(turn) == 0 || turn[len(turn)-1].Role == Assistant {
		return turn
	}
	return append(slices.Clip(turn), Message{Role: Assistant, Text: "[This turn ended without an answer.]", Unanswered: true})
}

// SizeOf is the length of some messages, in bytes.
func SizeOf(messages []Message) (size int) {
	for _, m := range messages {
		size += m.Size()
	}
	return size
}

// shortResult is what an old tool result is cut to when there is no other room.
const shortResult = 1 << 10

// Fit cuts a transcript to a size in bytes. It drops the oldest turns, whole, so that no call loses its
// result, and says how many are gone, counting the unread ones before them. If the present turn is too
// long by itself, its tool results are shortened, oldest first.
func Fit(unread int, earlier [][]Message, present []Message, size int) []Message {
	present, earlier = slices.Clone(present), slices.Clone(earlier)
	for i, turn := range earlier {
		earlier[i] = closed(turn)
	}
	room := size - SizeOf(present)
	for i := 0; room < 0 && i < len(present); i++ {
		if m := &present[i]; m.Role == Tool && len(m.Text) > shortResult {
			short := Shorten(m.Text, max(shortResult, len(m.Text)+room-64))
			room, m.Text = room+len(m.Text)-len(short), short
		}
	}
	first := len(earlier)
	for first > 0 && SizeOf(earlier[first-1]) <= room {
		first--
		room -= SizeOf(earlier[first])
	}
	messages := append(slices.Concat(earlier[first:]...), present...)
	if dropped := unread + first; dropped > 0 {
		messages[0].Text = fmt.Sprintf("[%d earlier turns are left out, for length.]\n\n%s", dropped, messages[0].Text)
	}
	return messages
}

// VersionShown returns the document's version when the model was last shown a folio, by a tool or else by the briefing,
// or 0 if it never was. A result that came after the reply being acted on does not count: the model has yet to read it.
func (r *Run) VersionShown(id folio.ID) int64 {
	read := r.Returned
	for i := len(r.Messages) - 1; len(r.pending) > 0 && !r.State.Over() && i >= 0 && r.Messages[i].Role == Tool; i-- {
		read = read[:len(read)-1]
	}
	for _, result := range slices.Backward(read) {
		if version, shown := result.Shown[id]; shown {
			return version
		}
	}
	return r.Brief.DocumentVersion
}
