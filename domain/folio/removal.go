package folio

import (
	"slices"
	"strings"
)

// wouldRemove returns all the words that a change would take out with a module. A block's are simply its own.
func (d *Document) wouldRemove(ch Change) string {
	top := d.nodes[ch.FolioID]
	if ch.Op != Remove || top.Kind.IsBlock() {
		return ""
	}
	var parts []string
	top.walk(func(n *node) {
		if n.renamed || !n.folio().NameIsCopy() {
			parts = append(parts, n.Name)
		}
		parts = append(parts, n.Guide, n.Text, string(n.Fields))
	})
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "\n\n")
}

// changedSince reports whether anything at or beneath the node has been written, added or moved there since a version.
func (n *node) changedSince(version int64) (changed bool) {
	n.walk(func(part *node) { changed = changed || part.revision > version || part != n && part.moved > version })
	return changed
}

// outdateRemovals makes stale the proposals to remove a folio or any above it, which no longer show all that would go.
func (d *draft) outdateRemovals(n *node) {
	for ; n != nil; n = n.parent {
		d.outdate(n.id, func(op Op) bool { return op == Remove })
	}
}

// pullsAway reports whether a proposed change would remove a folio that a builder has selected, or that their own change needs.
func (d *Document) pullsAway(proposed Change, selected ID, own Change) bool {
	if proposed.Op != Remove {
		return false
	}
	gone := d.nodes[proposed.FolioID]
	if own.AfterID == "" && own.ParentID == gone.parent.id && gone.parent.lead() == gone {
		return true // what is put first goes after it
	}
	return slices.ContainsFunc([]ID{selected, own.FolioID, own.ParentID, own.AfterID}, func(id ID) bool { return d.nodes[id].within(gone) })
}
