package folio

import (
	"fmt"
	"strings"

	"docket/domain/fault"
)

// A Basis is what a proposal's author had read of its target. The zero value pins the folio as it is at filing.
type Basis struct {
	// Revision is the folio's, for an author who names it.
	Revision *int64
	// Version is the document's when Docket last showed the author the folio.
	Version int64
}

func (b Basis) pins() bool { return b.Revision != nil || b.Version > 0 }

func (b Basis) check(c *fault.Check) {
	if b.Revision != nil && *b.Revision < 1 {
		c.Fail("base_revision", "must be the folio's revision as you read it, which is at least 1")
	}
}

// outdatedBy says what has happened to a proposal's target since its author read it, or "" if nothing that matters has.
func (b Basis) outdatedBy(target *node, op Op) string {
	switch {
	case b.Revision != nil:
		return unless(*b.Revision == target.revision, fmt.Sprintf("The folio is at revision %d, and the proposal was drafted from revision %d.", target.revision, *b.Revision))
	case b.Version == 0:
		return ""
	case op == Remove:
		return unless(!target.changedSince(b.Version), "The folio, or something beneath it, has changed since it was read.")
	case op == Insert:
		return unless(target.moved <= b.Version, "The folio that the new one would follow has been moved since it was read.")
	}
	return unless(target.revision <= b.Version, "The folio has changed since it was read.")
}

// maxQuoted is how much of a folio a refusal gives, in bytes. The refusal is stored beside the change that it refuses.
const maxQuoted = 16 << 10

// present tells a refused author what a folio says.
func (n *node) present() string {
	text := n.Text + string(n.Fields)
	if !n.Kind.IsBlock() {
		text = n.Name
	}
	if len(text) > maxQuoted {
		return " Read it again. It begins:\n" + strings.ToValidUTF8(text[:maxQuoted], "")
	}
	return " Draft again from what it says now:\n" + text
}
