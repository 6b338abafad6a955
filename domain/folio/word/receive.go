package word

import (
	"cmp"
	"slices"
	"strings"

	"docket/domain/folio"
	"docket/domain/prose"
	"docket/domain/redline"
)

// Receive works out what the other side did to the file that they were sent.
func Receive(returned, sent *File, as folio.Round, document folio.Standing) (folio.Delivery, error) {
	r := newReception(returned, document)
	r.folios, r.us = slices.Repeat([]int{folio.NoFolio}, len(returned.paragraphs)), as.Author
	prior := map[int]*line{}
	for _, l := range sent.lines(func(revision *element) bool { return revision.attr("author") != as.Author }) {
		prior[l.index] = l
	}
	pairs, lists, renumbered := align(sent.units(), r.units), map[int]*folio.Counter{}, 0
	for _, p := range pairs {
		if p.earlier != nil && p.earlier.after != nil {
			n := as.Folio(p.earlier.index)
			r.sent[n] = append(r.sent[n], p.earlier.after)
		}
	}
	delete(r.sent, folio.NoFolio)
	ours := map[revised]bool{}
	for _, p := range sent.paragraphs {
		for _, revision := range p.revisedBy(as.Author) {
			ours[revision] = true
		}
	}
	for _, p := range pairs {
		if p.earlier == nil {
			r.untracked[p.later.paragraph] = p.later.before.text() != "" ||
				slices.ContainsFunc(p.later.revisedBy(as.Author), func(revision revised) bool { return !ours[revision] })
			continue
		}
		n, untracked := as.Folio(p.earlier.index), p.untracked(as.Author)
		r.blame(n, p.later.authors(), untracked)
		if slices.Contains(p.earlier.authors(), as.Author) && n != folio.NoFolio {
			r.judge(n, prior[p.earlier.index].text(), p)
		}
		if p.later == nil {
			continue
		}
		if r.untracked[p.later.paragraph] = untracked; p.earlier.after != nil || r.sent[n] == nil { // or else it is where a clause was moved from
			r.folios[p.later.index] = n
		}
		was, now := p.earlier.look.Counter, p.later.look.Counter
		if f := r.tree[n]; f != nil && now != nil && f.setting.Counter != nil {
			lists[now.List], lists[-1-now.Instance] = f.setting.Counter, f.setting.Counter
		}
		if p.earlier.after != nil && p.later.after != nil && levelOf(was) != levelOf(now) {
			renumbered++
		}
	}
	r.counter = func(theirs *folio.Counter) *folio.Counter { // another editor gives the lists other ids
		const apart = 1 << 20
		ours, novel := *theirs, folio.Counter{List: theirs.List + apart*document.Issued, Instance: theirs.Instance + apart*document.Issued}
		ours.List, ours.Instance = cmp.Or(lists[theirs.List], &novel).List, cmp.Or(lists[-1-theirs.Instance], &novel).Instance
		return &ours
	}
	if renumbered > 0 {
		r.delivery.Warnings = append(r.delivery.Warnings, "They changed the level of "+prose.Count(renumbered, "paragraph")+" in a list. Docket still shows the old numbers; the Word file has theirs.")
	}
	// An editor may drop a header that no page shows.
	had, hadInBody := sent.unread()
	has, hasInBody := returned.unread()
	if !slices.Equal(hadInBody, hasInBody) || len(has) == 0 && len(had) > 0 || slices.ContainsFunc(has, func(text string) bool {
		_, found := slices.BinarySearch(had, text)
		return !found
	}) {
		r.delivery.Warnings = append(r.delivery.Warnings, "The text of a header, a footer, a text box or a table of contents is not as it was sent. Docket makes no proposal of that, so look at it in Word.")
	}
	return r.deliver(sent)
}

func levelOf(c *folio.Counter) int {
	if c == nil || c.Pattern == "" {
		return 0
	}
	return len(c.Digits)
}

// untracked reports whether, with its revisions rejected, the later unit is nothing that could come of the earlier by
// accepting or rejecting ours. Anyone else's must have been accepted, or must still be tracked.
func (p pair) untracked(us string) bool {
	if p.later == nil {
		return p.unexplained("", us)
	}
	ours := p.earlier.revisedBy(us)
	if slices.ContainsFunc(p.later.revisedBy(us), func(revision revised) bool { return !slices.Contains(ours, revision) }) {
		return true // it passes for a change of ours
	}
	// Some editors track the wrong paragraph mark, which would join it to a neighbour.
	own := p.later.ownText()
	return p.unexplained(p.later.before.text(), us) && (own == "" || p.unexplained(own, us))
}

// revised is what an author has deleted, or inserted, between two stretches of untracked text, less its spaces.
type revised struct {
	text     string
	inserted bool
}

func (p *paragraph) revisedBy(author string) (all []revised) {
	var ins, del strings.Builder
	flush := func() {
		for _, r := range []revised{{ins.String(), true}, {del.String(), false}} {
			if r.text != "" {
				all = append(all, r)
			}
		}
		ins.Reset()
		del.Reset()
	}
	for _, piece := range p.pieces {
		switch {
		case piece.del != nil && piece.del.attr("author") == author:
			del.WriteString(squeezed(piece.text))
		case piece.ins != nil && piece.ins.attr("author") == author:
			ins.WriteString(squeezed(piece.text))
		case piece.tracking == tracking{} && strings.TrimSpace(piece.text) != "":
			flush()
		}
	}
	flush()
	return all
}

func (p pair) unexplained(now, us string) bool {
	stillTracked := p.later.authors()
	open := func(revision *element) bool {
		return revision != nil && (revision.attr("author") == us || slices.Contains(stillTracked, revision.attr("author")))
	}
	if len(stillTracked)+len(p.earlier.authors()) == 0 || now == p.earlier.after.text() {
		return now != p.earlier.after.text()
	}
	if stillTracked != nil && now == p.earlier.before.text() && !slices.ContainsFunc(p.earlier.authors(), func(name string) bool {
		return name != us && !slices.Contains(stillTracked, name)
	}) {
		return false
	}
	now = squeezed(now)
	const mostWays = 1000
	reached := []int{0}
	for _, piece := range p.earlier.pieces {
		var next []int
		text, t := squeezed(piece.text), tracking{cmp.Or(piece.ins, p.earlier.around.ins), cmp.Or(piece.del, p.earlier.around.del)}
		for _, at := range reached {
			if t.del != nil || open(t.ins) {
				next = append(next, at)
			}
			if (t.del == nil || open(t.del)) && strings.HasPrefix(now[at:], text) {
				next = append(next, at+len(text))
			}
		}
		slices.Sort(next)
		next = slices.Compact(next)
		reached = next[:min(len(next), mostWays)]
	}
	return !slices.Contains(reached, len(now))
}

// judge says what became of our changes to one paragraph, which had said prior.
func (r *reception) judge(n int, prior string, p pair) {
	sent, now := p.earlier.after.text(), ""
	if p.later != nil {
		now = p.later.after.text()
	}
	if sent == prior {
		return
	}
	// touched reports whether the way from one text to now goes through its differences from another.
	touched := func(from, other string) bool {
		theirs := redline.Hunks(from, now)
		return slices.ContainsFunc(redline.Phrases(from, other), func(h redline.Hunk) bool { return slices.ContainsFunc(theirs, h.Overlaps) })
	}
	// A tool that cleans a file of its metadata gives every revision another author.
	was := p.earlier.before.text()
	renamed := p.later.authors() != nil && p.later.before.text() == was && sent != was
	outcome := folio.Altered
	switch stands := now == sent || prior != "" && !touched(sent, prior); {
	case stands && (renamed || slices.Contains(p.later.authors(), r.us)):
		outcome = folio.Unanswered
	case stands:
		outcome = folio.Agreed
	case now == prior || prior != "" && !touched(prior, sent):
		outcome = folio.Refused
	}
	r.outcomes[n] = outcome
	var from, to []string
	for _, h := range redline.Phrases(prior, sent) {
		from, to = append(from, prior[h.From:h.To]), append(to, h.Text)
	}
	r.delivery.Responses = append(r.delivery.Responses, folio.Response{Folio: r.id.Folio(n), Outcome: outcome, Deleted: gist(from), Inserted: gist(to)})
}

func gist(phrases []string) string {
	const most = 100
	text := strings.Join(slices.DeleteFunc(phrases, func(p string) bool { return strings.TrimSpace(p) == "" }), " … ")
	if len(text) > most {
		return strings.ToValidUTF8(text[:most], "") + "…"
	}
	return text
}
