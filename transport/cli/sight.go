package cli

import (
	"bufio"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"docket/domain/folio"
	"docket/host/wrapper"
	"docket/projections"
	"docket/transport/api"
	"docket/transport/client"
)

// Moving on may accept only what the user has been shown. So for each proposal that it has printed whole, the CLI keeps an
// empty file, whose name is a digest of the server, the token, the document and the proposal. Losing one only accepts less.

// shownFor is how long a proposal counts as shown.
const shownFor = 7 * 24 * time.Hour

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:12])
}

// shownFiles returns the folder of those files, or "" for a user with no home, and what the names of a document's begin with.
func (c *call) shownFiles(document folio.DocumentID) (folder, prefix string) {
	if state := wrapper.DefaultState(); state != "" {
		folder = filepath.Join(state, "shown")
	}
	return folder, digest(c.address()+" "+c.token()+" "+string(document)) + "-"
}

// noteShown records that a proposal has just been printed to a stream, unless that leads nowhere.
func (c *call) noteShown(p projections.Entry, to io.Writer) {
	if p.State != folio.Pending || p.Turn == "" || c.out.Flush() != nil || discards(to) {
		return
	}
	folder, prefix := c.shownFiles(p.Anchor.Document())
	err := errors.New("there is no home folder")
	if folder != "" {
		err = errors.Join(os.MkdirAll(folder, 0o700), os.WriteFile(filepath.Join(folder, prefix+digest(p.ID)), nil, 0o600))
	}
	if err != nil {
		c.note("Moving on will not accept this, as Docket cannot record that you were shown it: %v", err)
	}
}

func discards(w io.Writer) bool {
	file, isFile := w.(*os.File)
	if !isFile {
		return false
	}
	info, err1 := file.Stat()
	null, err2 := os.Stat(os.DevNull)
	return err1 != nil || err2 == nil && os.SameFile(info, null)
}

// shown returns a way to tell whether a document's proposal has been shown, or nil if none has.
func (c *call) shown(document folio.DocumentID) func(projections.Entry) bool {
	folder, prefix := c.shownFiles(document)
	files, _ := os.ReadDir(folder) // with no folder, nothing has been shown
	names := map[string]bool{}
	for _, file := range files {
		if info, err := file.Info(); err != nil || time.Since(info.ModTime()) > shownFor {
			_ = os.Remove(filepath.Join(folder, file.Name())) // it counts for nothing either way
		} else if strings.HasPrefix(file.Name(), prefix) {
			names[file.Name()] = true
		}
	}
	if len(names) == 0 {
		return nil
	}
	return func(p projections.Entry) bool { return names[prefix+digest(p.ID)] }
}

// answers lists the pending proposals that answer the caller's turns, which are those that moving on can accept.
func (c *call) answers(document folio.DocumentID) ([]projections.Entry, error) {
	me, err := c.me()
	if err != nil {
		return nil, err
	}
	pending, err := getAll[projections.Entry](c, client.Request{
		Route: "/documents/{}/proposals", IDs: []string{string(document)}, Query: url.Values{"state": {string(folio.Pending)}},
	})
	return slices.DeleteFunc(pending, func(p projections.Entry) bool { return p.Turn == "" || p.Author.OnBehalfOf != me.ID }), err
}

// sight is what a command that moves on says it has seen: the document as it now is, if every answer in it has been shown.
// A command with a key must be the same request each time, so it says only what --seen does.
func (c *call) sight(at folio.ID) api.Sight {
	if optional[string](c, seenFlag) != nil || c.text(keyFlag) != "" {
		return api.Sight{Seen: int64(c.number(seenFlag))}
	}
	shown := c.shown(at.Document())
	if shown == nil {
		return api.Sight{}
	}
	answers, err := c.answers(at.Document())
	if err != nil || !slices.ContainsFunc(answers, shown) { // the command itself will meet any failure
		return api.Sight{}
	}
	for _, p := range answers {
		if !shown(p) {
			c.note("This accepts no proposal, as you have not been shown them all: docket proposal show %s %s", at.Document(), p.ID)
			return api.Sight{}
		}
	}
	c.atStake = answers
	return api.Sight{Seen: answers[0].Version} // that of the first page read: whatever was filed by then is in the list
}

// noteMovedOn says what the command has accepted.
func (c *call) noteMovedOn() {
	for _, p := range c.atStake {
		if now, _ := get[projections.Entry](c, "/documents/{}/proposals/{}", string(p.Anchor.Document()), p.ID); now.Via == folio.MovedOn {
			c.note("Accepted proposal %s by moving on.", p.ID)
		}
	}
	c.atStake = nil
}

// showAnswers prints on stderr each answer to the caller's turns that waits and has not been shown.
func (c *call) showAnswers(document folio.DocumentID) {
	answers, _ := c.answers(document) // what is not shown is not accepted
	if shown := c.shown(document); shown != nil {
		answers = slices.DeleteFunc(answers, shown)
	}
	aside := *c
	aside.out = bufio.NewWriter(c.cmd.ErrOrStderr())
	for _, p := range answers {
		aside.printLine("")
		if printProposal(&aside, p) == nil {
			aside.printLine("")
			aside.printLine("Moving on accepts this. If you do not want it: docket proposal reject " + string(document) + " " + p.ID)
			aside.noteShown(p, c.cmd.ErrOrStderr())
		}
	}
}

// showProposal prints one, which counts as showing it.
func showProposal(c *call, p projections.Entry) error {
	err := printProposal(c, p)
	if err == nil {
		c.noteShown(p, c.cmd.OutOrStdout())
	}
	return err
}
