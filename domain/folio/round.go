package folio

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"docket/domain/access"
	"docket/domain/event"
	"docket/domain/fault"
	"docket/domain/file"
)

// A Direction is the way that a round went.
type Direction string

// The directions.
const (
	Sent     Direction = "sent"
	Received Direction = "received"
)

// An Outcome is what the other side did with a change of ours.
type Outcome string

// The outcomes. A change that is unanswered is still tracked, as we left it.
const (
	Agreed     Outcome = "accepted"
	Refused    Outcome = "rejected"
	Altered    Outcome = "altered"
	Unanswered Outcome = "unanswered"
)

// A Response is the outcome of our changes to one paragraph.
type Response struct {
	Folio    ID      `json:"folio_id"`
	Outcome  Outcome `json:"outcome" enum:"accepted,rejected,altered,unanswered"`
	Deleted  string  `json:"deleted,omitempty" doc:"The first of the words that we took out."`
	Inserted string  `json:"inserted,omitempty" doc:"The first of those that we put in."`
}

// A RoundReport is what people are told of a round.
type RoundReport struct {
	Number      int             `json:"number"`
	Direction   Direction       `json:"direction" enum:"sent,received"`
	Person      access.PersonID `json:"person_id"`
	Time        time.Time       `json:"time"`
	File        file.Ref        `json:"file"`
	Proposals   int             `json:"proposals,omitzero" doc:"How many its changes made."`
	Undisclosed int             `json:"undisclosed,omitzero" doc:"How many of those were not tracked."`
	Responses   []Response      `json:"ours,omitempty" doc:"What they did with each paragraph that we had changed."`
	Kept        []string        `json:"kept,omitempty" doc:"What the file has that is not in the folios, and that exports keep as it is."`
	Warnings    []string        `json:"warnings,omitempty" doc:"What they changed that is in no proposal."`
}

// A Round is a Word file that was sent or received.
type Round struct {
	RoundReport
	// Author is the name on our revisions, in one that was sent.
	Author string `json:"author,omitempty"`
	// Paragraphs has, for each of the file's in order, the number of its folio or NoFolio.
	Paragraphs []int `json:"paragraphs"`
	// Reserved is the first of the numbers that its proposed folios have.
	Reserved int `json:"reserved,omitzero"`
}

// NoFolio is the number of the folio of a paragraph that has none.
const NoFolio = -1

// Folio returns the number of a paragraph's.
func (r Round) Folio(paragraph int) int {
	if paragraph >= len(r.Paragraphs) {
		return NoFolio
	}
	return r.Paragraphs[paragraph]
}

type (
	// RoundSent records the file that went to the other side.
	RoundSent struct{ Round }
	// RoundReceived follows the proposals and comments that a file brought. Exports are written into that file from then on.
	RoundReceived struct{ Round }
)

func (RoundSent) EventType() string     { return "round.sent" }
func (RoundReceived) EventType() string { return "round.received" }

// An Origin says that a proposal came in a Word file, and who that names as its author, which proves nothing.
type Origin struct {
	Round       int    `json:"round,omitzero"`
	Author      string `json:"author,omitempty"`
	Undisclosed bool   `json:"undisclosed,omitzero"`
	// Folios are what an insertion inserts. They have their ids already, so that the round can say which paragraph is whose.
	Folios []Folio `json:"folios,omitempty"`
}

// An Incoming change is one that a file brings.
type Incoming struct {
	Filing
	Origin
}

// A Remark is a comment in a Word file.
type Remark struct {
	Anchor       ID
	Author, Text string
}

// A Delivery is all that a file brings.
type Delivery struct {
	Round
	Proposals []Incoming
	Comments  []Remark
}

// negotiation is what a document knows of its rounds.
type negotiation struct {
	rounds []Round
	base   Round // the last that was received
	// external are the comments for the other side that they have not answered, of which the first few have been sent.
	external     []Remark
	externalSent int
	mapped       int // paragraphs
}

func (n *negotiation) evolveRounds(e event.Event) {
	switch e := e.(type) {
	case RoundSent:
		n.rounds, n.externalSent, n.mapped = append(n.rounds, e.Round), len(n.external), n.mapped+len(e.Paragraphs)
	case RoundReceived:
		n.rounds, n.base, n.mapped = append(n.rounds, e.Round), e.Round, n.mapped+len(e.Paragraphs)
		n.external, n.externalSent = n.external[n.externalSent:], 0
	case CommentAdded:
		if e.External {
			n.external = append(n.external, Remark{Anchor: e.Anchor, Text: e.Text})
		}
	}
}

// Rounds is for people who may read the document. A coworker may not, as a file holds comments and earlier text.
func (d *Document) Rounds(by access.Principal) ([]Round, error) {
	if d.ID != "" && by.Sees(d.audience) && by.Confined() {
		return nil, fault.Denied("Only a person may read a document's Word files.")
	}
	return slices.Clone(d.rounds), by.May(access.Viewer, "document", d.audience)
}

// MayNegotiate admits builders.
func (d *Document) MayNegotiate(by access.Principal) error { return d.buildableBy(by) }

// A Standing is a document as a Word file is to be written from it, or read against it.
type Standing struct {
	Folios []Folio // in reading order
	Issued int     // folio numbers
	// Open are the last file's proposals that are still pending, by the numbers of the folios that they would make, change or remove.
	Open map[int]Origin
	// Reworded are the texts that those would give to content blocks.
	Reworded map[int]string
	// Base is the last round that was received, and Last the last of all. Their numbers are 0 if there is none.
	Base, Last Round
	External   []Remark
}

// Standing returns the document's.
func (d *Document) Standing() Standing {
	s := Standing{Folios: d.list(), Issued: d.issued, Open: map[int]Origin{}, Reworded: map[int]string{}, Base: d.base, External: slices.Clone(d.external)}
	if len(d.rounds) > 0 {
		s.Last = d.rounds[len(d.rounds)-1]
	}
	for _, p := range d.fromBase() {
		for _, f := range p.origin.Folios {
			s.Open[f.ID.Number()] = p.origin
		}
		if n := d.nodes[p.change.FolioID]; p.change.Op == Remove {
			n.walk(func(n *node) { s.Open[n.id.Number()] = p.origin })
		} else if n != nil {
			s.Open[n.id.Number()] = p.origin
		}
		if p.change.Op == EditText {
			s.Reworded[p.change.FolioID.Number()] = *p.change.Text
		}
	}
	return s
}

func (t *tree) list() (folios []Folio) {
	t.root.walk(func(n *node) { folios = append(folios, n.folio()) })
	return folios
}

// fromBase returns the pending proposals of the last file, in its order.
func (d *Document) fromBase() []*proposal {
	all := slices.DeleteFunc(slices.Collect(maps.Values(d.pending)), func(p *proposal) bool { return p.origin.Round == 0 || p.origin.Round != d.base.Number })
	slices.SortFunc(all, func(a, b *proposal) int { return cmp.Compare(a.filed, b.filed) })
	return all
}

// Outward returns the folios as they would be if the other side's pending proposals were accepted.
// An export that says this leaves those changes as they came.
func (d *Document) Outward() []Folio {
	var (
		t    tree
		last = map[ID]ID{}
	)
	for _, f := range d.list() {
		f.AfterID, last[f.ParentID] = last[f.ParentID], f.ID
		t.add([]Folio{f}, 0)
	}
	for _, p := range d.fromBase() {
		switch ch := p.change; {
		case t.nodes[ch.pin()] == nil:
		case ch.Op == Insert:
			parent := t.nodes[ch.ParentID]
			if ch.AfterID != "" {
				parent = t.nodes[ch.AfterID].parent
			}
			t.add(p.placed(parent, ch.AfterID, d.base.Reserved), 0)
		case ch.Op == Remove:
			t.remove(ch.FolioID)
		case ch.Op == Rename:
			t.nodes[ch.FolioID].Name = ch.Name
		default:
			t.nodes[ch.FolioID].Text, t.nodes[ch.FolioID].Fields = ch.Outline().Text, ch.Fields
		}
	}
	return t.list()
}

// placed returns the folios that a file's insertion makes. They go behind any that the file has before them at the same place.
func (p *proposal) placed(parent *node, after ID, reserved int) []Folio {
	folios, i := slices.Clone(p.origin.Folios), 0
	for _, sibling := range parent.children[1+slices.IndexFunc(parent.children, func(n *node) bool { return n.id == after }):] {
		if n := sibling.id.Number(); n < reserved || n > folios[0].ID.Number() {
			break
		}
		after = sibling.id
	}
	outline := p.change.Outline() // which may have been renumbered
	outline.Walk(func(o *Outline, _ int) { folios[i].Body, i = o.Body, i+1 })
	folios[0].ParentID, folios[0].AfterID = parent.id, after
	return folios
}

// Insertion returns the change that inserts the outline, less its place.
func (o Outline) Insertion() Change {
	ch := Change{Op: Insert, Kind: o.Kind, Name: o.Name, Children: o.Children}
	if o.Kind == Content {
		ch.Text = &o.Text
	}
	return ch
}

// Placed returns the outline's folios, numbered from first, without their bodies.
func (o Outline) Placed(in DocumentID, first int, parent, after ID) []Folio {
	folios := o.place(nil, parent, after, func() ID { first++; return in.Folio(first - 1) })
	for i := range folios {
		folios[i].Body = Body{Kind: folios[i].Kind}
	}
	return folios
}

// Fits refuses an outline that is past a document's limits.
func (o Outline) Fits() (err error) {
	size := 0
	o.Walk(func(o *Outline, depth int) {
		switch size += o.size(); {
		case size > MaxDocumentSize:
			err = fault.New(fault.TooLarge, "too_large", "A document holds at most %d MiB of text. Divide it into several.", MaxDocumentSize>>20)
		case o.size() > MaxFolioSize:
			err = fault.InField("file", "has a paragraph, beginning %.40q, of more than %d KiB; divide it", o.Text, MaxFolioSize>>10)
		case depth > MaxDepth:
			err = fault.InField("file", "nests its clauses and tables more than %d deep; flatten it", MaxDepth)
		}
	})
	return err
}

// Send records a file as sent.
func (d *Document) Send(r Round) []event.Event {
	r.Number, r.Direction = len(d.rounds)+1, Sent
	return []event.Event{RoundSent{r}}
}

// maxResponses keeps a round within one append.
const maxResponses = 1000

// Receive returns all that records a file, in parts that each fit one append. Its proposals pass no gate, as they are in the file
// whatever we think of them. They take the place of any from earlier files, whose changes this one has again if they still stand.
func (d *Document) Receive(from Delivery, newID func() string) (parts [][]event.Event, _ error) {
	r := from.Round
	r.Number, r.Direction, r.Reserved = len(d.rounds)+1, Received, d.issued
	r.Proposals, r.Responses = len(from.Proposals), r.Responses[:min(len(r.Responses), maxResponses)]
	var replaced []ProposalID
	for id, p := range d.pending {
		if p.origin.Round > 0 {
			replaced = append(replaced, id)
		}
	}
	if slices.Sort(replaced); len(d.pending)-len(replaced)+len(from.Proposals) > MaxPending {
		return nil, fault.New(fault.Conflict, "too_many_pending", "The file's changes would leave more than %d proposals pending.", MaxPending)
	}
	var events []event.Event
	for _, p := range from.Proposals {
		if p.Round = r.Number; p.Undisclosed {
			r.Undisclosed++
		}
		events = append(events, ProposalFiled{
			ID: ProposalID(newID()), Filing: p.Filing, Origin: p.Origin, Base: d.nodes[p.Change.pin()].revision, Removes: d.wouldRemove(p.Change),
		})
	}
	for _, c := range from.Comments {
		events = append(events, CommentAdded{ID: CommentID(newID()), Anchor: c.Anchor, Text: c.Text, Author: c.Author})
	}
	last := []event.Event{RoundReceived{r}}
	if replaced != nil {
		last = append(last, ProposalsOutdated{IDs: replaced})
	}
	return inParts(append(slices.Collect(slices.Chunk(events, 1)), last))
}

// inParts joins groups of events into as few appends as will hold them.
func inParts(groups [][]event.Event) (parts [][]event.Event, _ error) {
	const envelope = 1 << 10
	room := 0
	for _, group := range groups {
		size := 0
		for _, e := range group {
			_, stored, err := Documents.Encode(e)
			if size += len(stored) + envelope; err != nil {
				return nil, err
			}
		}
		if size > maxPart {
			return nil, fault.InField("file", "has a change that is too large to store; accept it in Word first")
		} else if size > room {
			parts, room = append(parts, nil), maxPart
		}
		parts[len(parts)-1], room = append(parts[len(parts)-1], group...), room-size
	}
	return parts, nil
}

// CreateFrom is Create for the manuscript of a Word file, and returns all the parts that are left. If they fit in one, the document
// is never without its file.
func (d *Document) CreateFrom(m Manuscript, from Delivery, in access.WorkspaceID, project access.ProjectID, newID func() string) ([][]event.Event, error) {
	if d.ID != "" {
		return d.Receive(from, newID)
	}
	part, more, err := d.Create(m, in, project)
	if err != nil || more {
		return [][]event.Event{{part}, nil}, err
	}
	var created Document
	created.Evolve(DocumentCreated{ID: m.id, Folios: m.folios}, int64(len(m.ends)))
	parts, err := created.Receive(from, newID)
	if joined, _ := inParts(append([][]event.Event{{part}}, parts...)); joined != nil || err != nil {
		return joined, err
	}
	return append([][]event.Event{{part}}, parts...), nil
}

// NextRound returns the number that the next will have.
func (d *Document) NextRound() int { return len(d.rounds) + 1 }
