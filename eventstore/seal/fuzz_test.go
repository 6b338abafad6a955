package seal

import (
	"bytes"
	"slices"
	"testing"

	"golang.org/x/mod/sumdb/tlog"

	"docket/eventstore"
)

// The input is an edit, as each process has an export under a key of its own.
func FuzzAnEditedExportFailsOrHoldsTheSameEvents(f *testing.F) {
	s := newSite(f)
	s.add(3)
	seal, _ := s.run()
	export, root := []byte(s.export(seal)), plainRoot(s.events())
	f.Add(uint16(0), uint16(0), []byte{})
	f.Add(uint16(1), uint16(0), []byte(`"id":"other",`))
	f.Fuzz(func(t *testing.T, at, cut uint16, put []byte) {
		start := int(at) % len(export)
		edited := slices.Concat(export[:start], put, export[min(start+int(cut), len(export)):])
		_, _ = KeyIn(bytes.NewReader(edited))
		var read []eventstore.Event
		_, err := Verify(chainOf(string(edited)), s.key.Public, tlog.Tree{}, func(e *eventstore.Event) error {
			read = append(read, *e)
			return nil
		})
		if err == nil && (len(read) == 0 || plainRoot(read) != root) || err != nil && bytes.Equal(edited, export) {
			t.Fatalf("%v:\n%s", err, edited)
		}
	})
}
