package projections

import (
	"docket/domain/event"
	"docket/domain/folio"
	"docket/projections/projector"
)

var threadsProjection = projector.Definition{
	Name:    "threads",
	Version: 10,
	Follows: []event.Category{folio.Documents},
	Tables: []projector.Table{
		{Name: "documents", Columns: resourceColumns + archivedColumn + `, title TEXT NOT NULL, project TEXT NOT NULL, PRIMARY KEY (resource)`, Indexes: listed("project, position")},
		{
			// Siblings are a linked list, so that an insertion or a move touches three rows however long the document.
			// Renamed is the revision that last gave it a name, if any has, and written the last that changed what it says.
			Name: "folios",
			Columns: `id TEXT PRIMARY KEY, parent TEXT NOT NULL, follows TEXT NOT NULL, kind TEXT NOT NULL, name TEXT NOT NULL,
				text TEXT NOT NULL, guide TEXT NOT NULL, fields TEXT NOT NULL, layout TEXT NOT NULL,
				revision BIGINT NOT NULL, written BIGINT NOT NULL, renamed BIGINT NOT NULL, locked BIGINT NOT NULL`,
			Indexes: []string{"parent, follows"},
		},
		{
			// A folio's revision is the version of the event that last changed it.
			Name: "revisions",
			Columns: `document TEXT NOT NULL, revision BIGINT NOT NULL, event TEXT NOT NULL, type TEXT NOT NULL, actor TEXT NOT NULL,
				time BIGINT NOT NULL, proposal TEXT NOT NULL, PRIMARY KEY (document, revision)`,
		},
		{
			Name: "entries",
			Columns: `id TEXT PRIMARY KEY, document TEXT NOT NULL, position TEXT NOT NULL, kind TEXT NOT NULL, anchor TEXT NOT NULL,
				author TEXT NOT NULL, author_id TEXT NOT NULL, time BIGINT NOT NULL, text TEXT NOT NULL,
				target TEXT NOT NULL DEFAULT '', change TEXT NOT NULL DEFAULT '', before TEXT NOT NULL DEFAULT '', turn TEXT NOT NULL DEFAULT '',
				state TEXT NOT NULL DEFAULT '', decided_by TEXT NOT NULL DEFAULT '', decided_at BIGINT NOT NULL DEFAULT 0,
				via TEXT NOT NULL DEFAULT '', reason TEXT NOT NULL DEFAULT '',
				external BIGINT NOT NULL DEFAULT 0, undisclosed BIGINT NOT NULL DEFAULT 0, round BIGINT NOT NULL DEFAULT 0`,
			Indexes: []string{"document, position", "document, state, position", "state, position"},
		},
	},
	Apply: func(w *projector.Writer, e projector.Event) error {
		applyToTree(w, e)
		applyToBlame(w, e)
		applyToThread(w, e)
		applyArchiving(w, e, "{documents}")
		setVersion(w, e, "{documents}")
		return nil
	},
}

func applyToTree(w *projector.Writer, e projector.Event) {
	switch body := e.Body.(type) {
	case folio.DocumentStaged: // nothing shows these folios until the document has its row
		insertFolios(w, body.Folios, e.Version)
	case folio.DocumentCreated:
		insertFolios(w, body.Folios, e.Version)
		w.Insert("{documents}", withResource(e, body.Audience(), projector.Row{"title": body.Title, "project": body.Project}))
	case folio.TextEdited:
		w.Exec(`UPDATE {folios} SET text = ?, revision = ?, written = ? WHERE id = ?`, body.Text, e.Version, e.Version, body.Folio)
	case folio.FieldsEdited:
		w.Exec(`UPDATE {folios} SET fields = ?, revision = ?, written = ? WHERE id = ?`, string(body.Fields), e.Version, e.Version, body.Folio)
	case folio.GuideSet:
		w.Exec(`UPDATE {folios} SET guide = ?, revision = ?, written = ? WHERE id = ?`, body.Guide, e.Version, e.Version, body.Folio)
	case folio.Renamed:
		w.Exec(`UPDATE {folios} SET name = ?, revision = ?, renamed = ? WHERE id = ?`, body.Name, e.Version, e.Version, body.Folio)
		// A block's name is only a label, but a module's is its heading.
		w.Exec(`UPDATE {folios} SET written = revision WHERE id = ? AND kind IN (?, ?)`, body.Folio, folio.Root, folio.Module)
		if body.Folio == body.Folio.Document().Folio(0) {
			w.Exec(`UPDATE {documents} SET title = ? WHERE resource = ?`, body.Name, e.Resource)
		}
	case folio.Locked:
		w.Exec(`UPDATE {folios} SET locked = 1 WHERE id = ?`, body.Folio)
	case folio.Unlocked:
		w.Exec(`UPDATE {folios} SET locked = 0 WHERE id = ?`, body.Folio)
	case folio.Inserted:
		top := body.Folios[0]
		makeRoom(w, top.ID, top.ParentID, top.AfterID)
		insertFolios(w, body.Folios, e.Version)
	case folio.Moved:
		closeGap(w, body.Folio)
		makeRoom(w, body.Folio, body.Parent, body.After)
		w.Exec(`UPDATE {folios} SET parent = ?, follows = ? WHERE id = ?`, body.Parent, body.After, body.Folio)
	case folio.Removed:
		closeGap(w, body.Folio)
		w.Exec(`WITH RECURSIVE gone (id) AS (SELECT id FROM {folios} WHERE id = ? UNION ALL SELECT f.id FROM {folios} f JOIN gone ON f.parent = gone.id)
			DELETE FROM {folios} WHERE id IN (SELECT id FROM gone)`, body.Folio)
	}
}

func insertFolios(w *projector.Writer, folios []folio.Folio, revision int64) {
	for _, f := range folios {
		w.Insert("{folios}", projector.Row{
			"id": f.ID, "parent": f.ParentID, "follows": f.AfterID, "kind": f.Kind, "name": f.Name, "text": f.Text, "guide": f.Guide,
			"fields": string(f.Fields), "layout": asJSON(f.Layout), "revision": revision, "written": revision, "renamed": 0, "locked": map[bool]int{true: 1}[f.Locked],
		})
	}
}

// makeRoom has whichever folio stands at a place follow a newcomer instead.
func makeRoom(w *projector.Writer, newcomer, parent, after folio.ID) {
	w.Exec(`UPDATE {folios} SET follows = ? WHERE parent = ? AND follows = ?`, newcomer, parent, after)
}

// closeGap has the folio after a leaver follow what the leaver followed.
func closeGap(w *projector.Writer, leaver folio.ID) {
	w.Exec(`UPDATE {folios} SET follows = (SELECT follows FROM {folios} WHERE id = ?)
		WHERE parent = (SELECT parent FROM {folios} WHERE id = ?) AND follows = ?`, leaver, leaver, leaver)
}

const wordingOfFolio = `(SELECT CASE kind WHEN 'module' THEN name ELSE text || fields END FROM {folios} WHERE id = ?)`

func applyToThread(w *projector.Writer, e projector.Event) {
	entry := func(id any, kind EntryKind, anchor any, text string) projector.Row {
		return projector.Row{
			"id": id, "document": e.Resource, "position": e.Position, "kind": kind, "anchor": anchor,
			"author": asJSON(e.Actor), "author_id": e.Actor.ID, "time": e.Time.UnixMicro(), "text": text,
		}
	}
	decide := func(id folio.ProposalID, state folio.State, via folio.Via, reason string) {
		w.Exec(`UPDATE {entries} SET state = ?, decided_by = ?, decided_at = ?, via = ?, reason = ? WHERE id = ?`,
			state, e.Actor.ID, e.Time.UnixMicro(), via, reason, id)
	}
	switch body := e.Body.(type) {
	case folio.CommentAdded:
		row := entry(body.ID, CommentEntry, body.Anchor, body.Text)
		row["author"], row["external"] = asJSON(Author{e.Actor, body.Author}), map[bool]int{true: 1}[body.External]
		w.Insert("{entries}", row)
	case folio.TurnSent:
		w.Insert("{entries}", entry(body.ID, TurnEntry, body.Anchor, body.Text))
	case folio.TurnAnswered:
		row := entry(e.ID, AnswerEntry, projector.SQL(`(SELECT anchor FROM {entries} WHERE id = ?)`, body.Turn), body.Text)
		row["turn"] = body.Turn
		w.InsertFrom("{entries}", row, "")
	case folio.ProposalFiled:
		row := entry(body.ID, ProposalEntry, body.Anchor, body.Memo)
		row["target"], row["change"], row["turn"], row["state"] = body.Change.Target(), asJSON(body.Change), body.Turn, folio.Pending
		row["author"], row["undisclosed"], row["round"] = asJSON(Author{e.Actor, body.Author}), map[bool]int{true: 1}[body.Undisclosed], body.Round
		// What the folio said then is kept, so that the diff still reads the same once it has changed.
		row["before"] = projector.SQL(`coalesce(`+wordingOfFolio+`, '')`, body.Change.FolioID)
		if body.InReview { // readers take a turn to mean that moving on accepts it
			row["turn"] = ""
		}
		if body.Removes != "" {
			row["before"] = body.Removes
		}
		w.InsertFrom("{entries}", row, "")
	case folio.ProposalRenumbered:
		w.Exec(`UPDATE {entries} SET change = ?, before = coalesce(`+wordingOfFolio+`, '') WHERE id = ?`, asJSON(body.Change), body.Change.FolioID, body.ID)
	case folio.ProposalAccepted:
		decide(body.ID, folio.Accepted, body.Via, body.Reason)
	case folio.ProposalRejected:
		decide(body.ID, folio.Rejected, "", body.Reason)
	case folio.ProposalsOutdated:
		w.Exec(`UPDATE {entries} SET state = ? WHERE id IN list(?)`, folio.Stale, asJSON(body.IDs))
	}
}
