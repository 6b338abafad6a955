package folio

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"

	"github.com/go-json-experiment/json"

	"docket/domain/access"
	"docket/domain/event"
	"docket/domain/fault"
)

// maxPart is how much of an import, as JSON, goes into one append.
const maxPart = 900 << 10

// ErrOtherImport refuses to finish one import with the rest of another.
var ErrOtherImport = fault.New(fault.Invalid, "idempotency_key_reused",
	"This Idempotency-Key began the import of a different file. Use a new key.")

// Blank returns the outline of a document that has only its root.
func Blank(title, guide string) (Outline, error) {
	var c fault.Check
	c.Line("title", title)
	c.Prose("guide", guide)
	return Outline{Body: Body{Kind: Root, Name: title, Guide: guide}}, c.Err()
}

// A Manuscript is a new document, cut into parts that each fit one append.
type Manuscript struct {
	id     DocumentID
	folios []Folio
	ends   []int // of the parts
	digest string
	copyOf DocumentID
}

// NewManuscript numbers an outline's folios. It refuses, before anything is stored, what could not be stored whole.
func NewManuscript(id DocumentID, root Outline) (Manuscript, error) {
	m := Manuscript{id: id, copyOf: root.CopyOf}
	issued := -1
	m.folios = root.place(nil, "", "", func() ID { issued++; return id.Folio(issued) })

	digest, size := sha256.New(), 0
	for i := range m.folios {
		stored, err := json.Marshal(&m.folios[i])
		if err != nil {
			return m, err
		}
		if len(stored) > maxPart {
			return m, fault.InField("file", "has a block, beginning %.40q, that is too large to store; divide it",
				strings.TrimSpace(m.folios[i].Name+" "+m.folios[i].Text))
		}
		if size += len(stored) + 1; size > maxPart {
			m.ends, size = append(m.ends, i), len(stored)
		}
		digest.Write(stored)
	}
	m.ends, m.digest = append(m.ends, len(m.folios)), hex.EncodeToString(digest.Sum(nil))
	return m, nil
}

// Create returns the manuscript's next part, and whether more must follow.
// The caller has been found to be a builder in the workspace.
func (d *Document) Create(m Manuscript, in access.WorkspaceID, project access.ProjectID) (part event.Event, more bool, err error) {
	if d.staged != "" && d.staged != m.digest {
		return nil, false, ErrOtherImport
	}
	for _, end := range m.ends[:len(m.ends)-1] {
		if end > d.issued {
			return DocumentStaged{ID: m.id, Workspace: in, Source: m.digest, Folios: m.folios[d.issued:end]}, true, nil
		}
	}
	return DocumentCreated{ID: m.id, Workspace: in, Project: project, Title: m.folios[0].Name, CopyOf: m.copyOf, Folios: m.folios[d.issued:]}, false, nil
}

// Folios returns all that the manuscript holds.
func (m Manuscript) Folios() []Folio { return m.folios }
