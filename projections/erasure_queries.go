package projections

import (
	"context"
	"errors"
	"strings"
	"time"

	"docket/domain/access"
	"docket/domain/erasure"
	"docket/domain/fault"
	"docket/domain/run"
	"docket/platform/sqldb"
)

// An Erasure is an order to erase something, and how far it has come.
type Erasure struct {
	ID       erasure.ID      `json:"id"`
	State    erasure.State   `json:"state" enum:"pending,done"`
	Stream   string          `json:"stream" doc:"What was named." example:"conversation-019b7a52-6c1e-7d40-8a53-2f0e9c4b7d11"`
	Streams  []string        `json:"streams" doc:"All that it covers. While it is pending, more may be found."`
	Reason   string          `json:"reason" example:"A password was pasted."`
	Person   access.PersonID `json:"person_id,omitempty" doc:"Who ordered it, unless Docket itself did."`
	Obstacle string          `json:"obstacle,omitempty" doc:"Why it stays pending."`
	DoneAt   time.Time       `json:"done_at,omitzero"`
	Stamp
}

var erasures = source[Erasure]{
	what: "erasure",
	columns: stampColumns + `, t.resource, t.state, t.stream, t.reason, t.owner, t.obstacle, t.done_at,
		(SELECT string_agg(stream, ' ' ORDER BY place) FROM {covered} WHERE erasure = t.resource)`,
	from: `{erasures} t`,
	fields: func(e *Erasure) ([]any, func() int) {
		var streams string
		return e.before(&e.ID, &e.State, &e.Stream, &e.Reason, &e.Person, &e.Obstacle, (*micros)(&e.DoneAt), &streams), func() int {
			e.Streams = strings.Fields(streams)
			return len(streams)
		}
	},
}

func erasuresOf(by access.Principal) filter {
	if by.Audits() {
		return filter{}
	}
	return visibleTo(by, "t")
}

// An ErasureQuery asks for a page of erasures.
type ErasureQuery struct {
	State erasure.State `query:"state" enum:"pending,done"`
	Page
}

// Erasures lists all of them for admins and auditors, and for anyone else those that they ordered.
func (v *Views) Erasures(ctx context.Context, by access.Principal, q ErasureQuery) (List[Erasure], error) {
	if err := optionalEnum("state", q.State, erasure.Pending, erasure.Done); err != nil {
		return List[Erasure]{}, err
	}
	return erasures.list(ctx, v, v.erasures, erasuresOf(by).andIf("t.state", string(q.State)), q.Page)
}

// Erasure returns one.
func (v *Views) Erasure(ctx context.Context, by access.Principal, id erasure.ID) (Erasure, error) {
	return erasures.get(ctx, v, v.erasures, erasuresOf(by).and("t.resource = ?", id))
}

// PendingErasures returns the oldest of them, but for some.
func (v *Views) PendingErasures(ctx context.Context, limit int, skip []string) ([]erasure.ID, error) {
	return firstOfColumn[erasure.ID](ctx, v, v.erasures, limit,
		`SELECT resource FROM {erasures} WHERE state = ? AND NOT resource IN list(?) ORDER BY obstacle <> '', position`, erasure.Pending, asJSON(skip))
}

// Erased implements the commands' directory.
func (v *Views) Erased(ctx context.Context, stream string) (bool, error) {
	_, id := erasure.Subject(stream)
	found, err := column[string](ctx, v, v.erasures, `SELECT erasure FROM {covered} WHERE resource = ? AND stream = ?`, id, stream)
	return len(found) > 0, err
}

// Explain settles whether a request about an id is refused as erased or as not found. Only those who could see the thing
// learn that it was there. The id may be that of a folio, an approval or a learning, which begins with its whole's.
func (v *Views) Explain(ctx context.Context, by access.Principal, id string, refusal error) error {
	gone := errors.Is(refusal, fault.ErrErased)
	if id == "" || !gone && !errors.Is(refusal, fault.NotFound("")) {
		return refusal
	}
	id, _, _ = strings.Cut(id, ".")
	f := visibleTo(by, "t").and("t.resource = ?", id)
	if by.Audits() {
		f = filter{}.and("t.resource = ?", id)
	}
	switch seen, err := column[string](ctx, v, v.erasures, `SELECT t.stream FROM {covered} t`+f.String(), f.args...); {
	case len(seen) > 0:
		return fault.ErrErased
	case gone && err != nil:
		return err
	case gone:
		return fault.NotFound("thing")
	}
	return refusal
}

// An Expiry is a conversation that has outlived its workspace's retention.
type Expiry struct {
	Workspace    access.WorkspaceID
	Conversation run.ConversationID
}

// Expiries returns all that there are.
func (v *Views) Expiries(ctx context.Context, now time.Time) (due []Expiry, _ error) {
	const query = `SELECT a.workspace, a.conversation FROM {retentions} r CROSS JOIN {activity} a
		WHERE r.days > 0 AND a.workspace = r.workspace AND a.at < ? - r.days * 86400000000`
	err := v.eachRow(ctx, v.erasures, query, []any{now.UnixMicro()}, func(row sqldb.Row) error {
		due = append(due, Expiry{})
		return row.Scan(&due[len(due)-1].Workspace, &due[len(due)-1].Conversation)
	})
	return due, err
}
