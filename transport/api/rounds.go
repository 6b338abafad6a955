package api

import (
	"fmt"
	"io"
	"strconv"

	"docket/commands"
	"docket/domain/fault"
	"docket/domain/folio"
	"docket/domain/folio/word"
	"docket/projections"
)

type wordFile struct{ download }

func (wordFile) mediaTypes() []string { return []string{word.MediaType} }

func asWord(name string, content func(io.Writer) error) wordFile {
	return wordFile{download{word.MediaType, unsafeInFilename.ReplaceAllString(name, "_") + ".docx", content}}
}

// Sending records the present export as sent. It has no fields.
type Sending struct{}

type wordQuery struct {
	Changes string `query:"changes" enum:"tracked,accepted" doc:"accepted gives the file clean, with Docket's text and no revisions."`
}

type comparisonQuery struct {
	From *int `query:"from" doc:"The number of the round to compare it with. The default is the one before it."`
}

// A Difference is a paragraph that is not the same in two rounds, each with its revisions accepted.
type Difference struct {
	Label string                 `json:"label,omitempty" example:"2.1"`
	Diff  []projections.DiffPart `json:"diff"`
}

func (s *server) roundRoutes() {
	number := func(r *request) int {
		n, _ := strconv.Atoi(path[string](r, "n")) // or else it is no round's
		return n
	}
	query(s, "exportWord", "/documents/{id}/docx", "Get a document as a Word file, with our changes tracked", func(r *request, q wordQuery) (wordFile, error) {
		var c fault.Check
		if q.Changes != "" && !fault.OneOf(&c, "changes", q.Changes, "tracked", "accepted") {
			return wordFile{}, c.Err()
		}
		title, data, err := s.Commands.ExportWord(r.ctx, r.by, documentID(r), q.Changes == "accepted")
		return asWord(title, func(w io.Writer) error {
			_, err := w.Write(data)
			return err
		}), err
	})
	command(s, creating("addRound", "/documents/{id}/rounds", "Upload a Word file that came back, or with {} record the present export as sent").
		taking([]string{word.MediaType}, word.MaxSize),
		func(r *request, _ Sending) (commands.Answer, error) {
			if r.fileType != "" {
				return s.Commands.ReceiveRound(r.ctx, r.call, documentID(r), r.file)
			}
			return s.Commands.SendRound(r.ctx, r.call, documentID(r))
		})
	query(s, "listRounds", "/documents/{id}/rounds", "List the Word files that were sent and received", func(r *request, _ none) (list projections.List[folio.RoundReport], err error) {
		if list.Position, err = s.Views.Head(r.ctx); err == nil {
			list.Items, err = s.Commands.Rounds(r.ctx, r.by, documentID(r))
		}
		return list, err
	})
	query(s, "getRoundFile", "/documents/{id}/rounds/{n}/docx", "Get the file of a round", func(r *request, _ none) (wordFile, error) {
		f, err := s.Commands.RoundFile(r.ctx, r.by, documentID(r), number(r))
		return asWord(fmt.Sprint("round-", number(r)), func(w io.Writer) error { return f.Copy(r.ctx, w) }), err
	})
	query(s, "compareRounds", "/documents/{id}/rounds/{n}/diff", "Compare a round with another", func(r *request, q comparisonQuery) (list projections.List[Difference], err error) {
		from := max(number(r)-1, 1)
		if q.From != nil {
			from = *q.From
		}
		differences, err := s.Commands.CompareRounds(r.ctx, r.by, documentID(r), from, number(r))
		for _, d := range differences {
			list.Items = append(list.Items, Difference{d.Label, projections.RedlinePhrases(d.Before, d.After)})
		}
		if err == nil {
			list.Position, err = s.Views.Head(r.ctx)
		}
		return list, err
	})
}
