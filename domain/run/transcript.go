package run

import (
	"fmt"
	"slices"
)

// Told returns a finished run's messages as later turns are shown them. Providers refuse a call with
// no result, so one that was never made gets a result that says so.
func (r *Run) Told() []Message {
	messages := slices.Clone(r.Messages)
	for _, call := range r.pending {
		messages = append(messages, Message{Role: Tool, CallID: call.ID, Failed: true, Text: Refused(ToolFailed, "The run ended before this call was made.").Content})
	}
	return slices.DeleteFunc(messages, func(m Message) bool { return m.Role == Assistant && m.Text == "" && len(m.Calls) == 0 })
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
	present = slices.Clone(present)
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
