package modeltest

import (
	"fmt"
	"net/http"
	"slices"
)

type object = map[string]any

// A stream writes server-sent events. A caller that has hung up is no concern of a script's.
type stream struct{ w http.ResponseWriter }

func (s stream) line(data string) {
	fmt.Fprintf(s.w, "data: %s\n\n", data)
	_ = http.NewResponseController(s.w).Flush()
}

func (s stream) send(event object) { s.line(encode(event)) }

// bare writes a line of JSON, which is no event.
func (s stream) bare(line object) {
	fmt.Fprintln(s.w, encode(line))
	_ = http.NewResponseController(s.w).Flush()
}

func (s stream) named(kind string, event object) {
	event["type"] = kind
	fmt.Fprintf(s.w, "event: %s\n", kind)
	s.send(event)
}

// pieces cuts text in about three.
func pieces(text string) []string {
	runes := []rune(text)
	var cut []string
	for piece := range slices.Chunk(runes, max(1, (len(runes)+2)/3)) {
		cut = append(cut, string(piece))
	}
	return cut
}
