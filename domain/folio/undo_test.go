package folio

import (
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	dt "docket/domain/domaintest"
)

func TestMovingOnAcceptsNothingThatTheSameChangeUndoes(t *testing.T) {
	const was, latest = "Pay the fee within 30 days of the invoice.", 99
	var examples []example
	for _, c := range []struct {
		name, proposed, written string
		kept                    bool
	}{
		{"built on", "Pay the fee within 45 days of the invoice.", "Pay the whole fee within 45 days.", true},
		{"a cut, built on", "Pay the fee within 30 days.", "Pay each fee within 30 days.", true},
		{"written from the old text", "Pay the fee within 45 days of the invoice.", "Pay each fee within 30 days of the invoice.", false},
		{"its one word replaced", "Pay the fee within 45 days of the invoice.", "Pay the fee within 60 days of the invoice.", false},
		{"written afresh", "Pay at once.", "Nothing is owed.", false},
		{"a cut, written afresh", "Pay the fee.", "Nothing is owed.", false},
	} {
		x := example{
			Name: c.name, Given: events{filed("p", fees, editText(payment, c.proposed), "t")}, When: edits(dt.Builder, editText(payment, c.written), latest),
			Then: events{TextEdited{Folio: payment, Text: c.written}, outdated("p")},
		}
		if c.kept {
			x.Then = events{movedOn("p"), TextEdited{Folio: payment, Text: c.proposed, Proposal: "p"}, x.Then[0]}
		}
		examples = append(examples, x)
	}
	proposed := events{filed("p", fees, editText(payment, "Pay."), "t")}
	run(t, events{turn("t", dt.Builder, fees), TextEdited{Folio: payment, Text: was}}, append(examples,
		example{Name: "the old text, put back", Given: proposed, When: edits(dt.Builder, editText(payment, was), latest), Then: events{outdated("p")}},
		example{Name: "removed with its module", Given: proposed, When: edits(dt.Builder, Change{Op: Remove, FolioID: fees}, latest), Then: events{Removed{Folio: fees}, outdated("p")}},
		example{
			Name: "other fields", Given: events{filed("p", fees, editFields(rates, `{"day":2}`), "t")}, When: edits(dt.Builder, editFields(rates, `{"day":3}`), latest),
			Then: events{FieldsEdited{Folio: rates, Fields: jsontext.Value(`{"day":3}`)}, outdated("p")},
		},
	))
}

func TestANameAndATextAreSavedTogetherOrNotAtAll(t *testing.T) {
	named := func(ch Change, name string) Change { ch.Name = name; return ch }
	run(t, nil, []example{
		{Name: "both", When: makes(named(editText(payment, "new"), "Due")), Then: events{TextEdited{Folio: payment, Text: "new"}, Renamed{Folio: payment, Name: "Due"}}},
		{Name: "a name that is refused", When: makes(named(editText(payment, "new"), "Two\nlines")), Refused: "invalid change.name"},
		{Name: "a text that is refused", When: makes(named(editText(fees, "new"), "Due")), Refused: "invalid change.folio_id"},
		{Name: "not by a proposal", When: proposes(dt.Builder, payment, named(editText(payment, "new"), "Due")), Refused: "invalid change.name"},
	})
}
