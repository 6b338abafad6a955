package lane

import (
	"strings"
	"testing"
)

func FuzzAReceiptIsRefusedOrIsWhatIsStored(f *testing.F) {
	f.Add(goodReceipt)
	f.Add("Here:\n\n---\n\n~~~markdown\n" + goodReceipt + "~~~\n")
	f.Fuzz(func(t *testing.T, text string) {
		s := begin(t, Task{ID: "T1", Specialist: "s", Prompt: "Do it."})
		if err := s.report(s.claim(), text); err != nil {
			if s.want("report.refused"); strings.ContainsRune(s.lanes[0].refused.Fault+s.lanes[0].refused.Text, 0) {
				t.Fatalf("a database could not hold %q", err)
			}
			return
		}
		stored := s.lanes[0].receipt
		if again, err := ParseReceipt([]byte(stored.Markdown), "T1", "mid"); err != nil || again.Hash != stored.Hash || again.Summary != stored.Summary {
			t.Fatalf("its file does not read as it did: %v", err)
		}
	})
}
