package cli

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"docket/domain/folio"
	"docket/projections"
	"docket/transport/api"
	"docket/transport/client"
)

var (
	folioArg   = arg{name: "FOLIO", complete: folios}
	textFlag   = flag{name: "text", kind: proseFlag, help: "a content block's `TEXT`"}
	fieldsFlag = flag{name: "fields", kind: proseFlag, help: "all of a data block's fields, as a `JSON` object"}
	seenFlag   = flag{name: "seen", kind: numberFlag, help: "accept the proposals filed by this `VERSION` of the document, or with 0 none (default those that you have been shown)"}
	afterFlag  = flag{name: "after", complete: folios, help: "the `FOLIO` that it is to follow"}
	parentFlag = flag{name: "parent", complete: folios, help: "the `FOLIO` that it is to be under: its first child, unless --after is given"}
)

// folioCommands are the doc commands that name a folio, and with it a document.
func folioCommands() []command {
	var (
		kind     = flag{name: "kind", help: "its `KIND`: module, content or data", complete: choices(folio.Module, folio.Content, folio.Data)}
		children = flag{name: "children", kind: proseFlag, help: "a module's children, as a `JSON` array"}
		guide    = flag{name: "text", kind: proseFlag, help: "the guide's `TEXT`; empty text removes it"}
		external = flag{name: "external", kind: switchFlag, help: "it is for the other side, and goes out in the Word file"}
		target   = []arg{folioArg}
		place    = []flag{afterFlag, parentFlag}
	)
	return []command{
		edit(command{name: "edit", summary: "Replace a block's text or fields", args: target, oneOf: []flag{textFlag, fieldsFlag}, flags: []flag{nameFlag}},
			func(c *call) (folio.Change, error) {
				ch, err := rewriting(c)
				ch.Name = c.text(nameFlag)
				return ch, err
			}),
		edit(command{name: "insert", summary: "Insert a block or a module", anyOf: place,
			flags: []flag{kind.needed(), nameFlag, textFlag, fieldsFlag, guideFlag, children}},
			func(c *call) (folio.Change, error) {
				ch := folio.Change{
					Op: folio.Insert, AfterID: folio.ID(c.text(afterFlag)), ParentID: folio.ID(c.text(parentFlag)), Kind: folio.Kind(c.text(kind)),
					Name: c.text(nameFlag), Text: optional[string](c, textFlag), Guide: optional[string](c, guideFlag),
				}
				err := cmp.Or(c.decode(fieldsFlag, &ch.Fields), c.decode(children, &ch.Children))
				return ch, err
			}),
		edit(command{name: "move", summary: "Move a folio, with everything beneath it", args: target, anyOf: place}, moving),
		edit(command{name: "remove", summary: "Remove a folio, with everything beneath it", args: target},
			func(c *call) (folio.Change, error) { return folio.Change{Op: folio.Remove, FolioID: c.folio()}, nil }),
		edit(command{name: "rename", summary: "Rename a folio", args: []arg{folioArg, {name: "NAME"}}},
			func(c *call) (folio.Change, error) {
				return folio.Change{Op: folio.Rename, FolioID: c.folio(), Name: c.args[1]}, nil
			}),
		edit(command{name: "guide", summary: "Set the guide of a module or of the document", args: target, flags: []flag{guide.needed(), nameFlag}},
			func(c *call) (folio.Change, error) {
				return folio.Change{Op: folio.SetGuide, FolioID: c.folio(), Guide: optional[string](c, guide), Name: c.text(nameFlag)}, nil
			}),
		change(command{name: "comment", summary: "Comment on a folio", args: []arg{folioArg, {name: "TEXT"}}, flags: []flag{external}},
			"POST /documents/{}/comments", func(c *call, r *client.Request) error {
				r.Body = api.NewComment{Remark: api.Remark{Anchor: c.folio(), Text: c.args[1]}, External: c.on(external)}
				return inDocumentOf(r, c.folio())
			}),
		turn(command{name: "ask", summary: "Ask Goldie for something at a folio, and print the answer", args: []arg{folioArg, {name: "TEXT"}},
			flags: []flag{seenFlag}},
			"/documents/{}/turns", func(c *call, r *client.Request) error {
				r.Body = api.Turn{Remark: api.Remark{Anchor: c.folio(), Text: c.args[1]}, Sight: c.sight(c.folio())}
				return inDocumentOf(r, c.folio())
			}),
		change(command{name: "focus", summary: "Select a folio, moving on from the one before", args: target, flags: []flag{seenFlag}},
			"POST /documents/{}/focus", func(c *call, r *client.Request) error {
				r.Body = api.Focus{Folio: c.folio(), Sight: c.sight(c.folio())}
				return inDocumentOf(r, c.folio())
			}),
	}
}

// edit declares a builder's own change.
func edit(d command, build func(*call) (folio.Change, error)) command {
	d.flags = append(d.flags, seenFlag)
	return change(d, "POST /documents/{}/changes", func(c *call, r *client.Request) error {
		ch, err := build(c)
		if err != nil {
			return err
		}
		at := cmp.Or(ch.Target(), ch.ParentID)
		r.Body = api.Edit{Change: ch, Sight: c.sight(at)}
		return inDocumentOf(r, at)
	})
}

func (c *call) folio() folio.ID { return folio.ID(c.args[0]) }

// inDocumentOf addresses a request to a folio's document.
func inDocumentOf(r *client.Request, id folio.ID) error {
	if !strings.Contains(string(id), ".") {
		return fmt.Errorf("%q is not a folio's id, which is its document's id, a dot and a number; `docket doc show` lists them", id)
	}
	r.IDs = []string{string(id.Document())}
	return nil
}

// rewriting is the change that --text or --fields asks for.
func rewriting(c *call) (folio.Change, error) {
	if text := optional[string](c, textFlag); text != nil {
		return folio.Change{Op: folio.EditText, FolioID: c.folio(), Text: text}, nil
	}
	ch := folio.Change{Op: folio.EditFields, FolioID: c.folio()}
	err := c.decode(fieldsFlag, &ch.Fields)
	return ch, err
}

// moving looks up the parent when only a sibling is named, as the API needs it.
func moving(c *call) (folio.Change, error) {
	ch := folio.Change{Op: folio.Move, FolioID: c.folio(), ParentID: folio.ID(c.text(parentFlag)), AfterID: folio.ID(c.text(afterFlag))}
	if ch.ParentID != "" {
		return ch, nil
	}
	d, err := c.document(ch.FolioID.Document())
	if err != nil {
		return ch, err
	}
	for _, f := range d.Folios {
		if f.ID == ch.AfterID && f.Kind != folio.Root {
			ch.ParentID = f.ParentID
			return ch, nil
		}
	}
	return ch, fmt.Errorf("--after: %q is not a module or a block of this document", ch.AfterID)
}

// folios completes a document's id and a dot first, unless an argument has named the document already.
func folios(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	in := folio.ID(typed)
	if len(args) > 0 {
		in = folio.ID(args[0])
	} else if !strings.Contains(typed, ".") {
		documents := listed("/documents", func(d projections.DocumentCover) suggestion { return suggestion{string(d.ID) + ".", d.Title} })
		completions, directive := documents(cmd, args, typed)
		return completions, directive | cobra.ShellCompDirectiveNoSpace
	}
	return asking(func(c *call) []suggestion {
		d, _ := c.document(in.Document())
		return each(d.Folios, func(f projections.Folio) suggestion { return suggestion{string(f.ID), gist(f)} })
	})(cmd, args, typed)
}
