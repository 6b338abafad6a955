package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/spf13/cobra"
	"golang.org/x/mod/sumdb/tlog"

	"docket/domain/access"
	"docket/domain/input"
	"docket/domain/prose"
	"docket/eventstore"
	"docket/eventstore/seal"
)

var (
	publicKeyFlag = flag{name: "key", complete: files, help: "the `FILE` that docket audit key printed"}.needed()
	skipFlag      = flag{name: "since", kind: numberFlag, query: "since", help: "leave out the first `N` events, which an earlier export has"}
	sinceFlag     = flag{name: "since", complete: files, help: "a checkpoint `FILE` kept from earlier, to show that the log has only grown"}
)

func auditNoun() *cobra.Command {
	return noun("audit", "Export the log, and prove that it is unaltered",
		download(command{name: "key", summary: "Print the public key"}, "/audit/key"),
		download(command{name: "checkpoint", summary: "Print a signed checkpoint of the whole log"}, "/audit/checkpoint"),
		download(command{name: "export", summary: "Print the log, closed by a checkpoint", flags: []flag{skipFlag}}, "/audit/export"),
		download(command{name: "proof", summary: "Print the proof that one event is in the log", args: []arg{{name: "EVENT"}}}, "/events/{}/proof"),
		show(command{name: "status", summary: "Say whether the log still matches its seal"}, "/audit/status", func(c *call, r seal.Report) error {
			c.printRecord(record{{"State", r.State}, {"Reason", r.Reason}, {"Sealed", r.Sealed}, {"Signed", r.Signed}, {"Audited", r.AuditedAt}})
			return nil
		}),
		command{name: "verify", summary: "Check an export and any later ones, offline, and name the first bad event", offline: true,
			args: []arg{{name: "EXPORT", repeated: true, complete: files}}, flags: []flag{publicKeyFlag, sinceFlag}}.does(verifyExport),
		command{name: "verify-proof", summary: "Check one event's proof, offline", offline: true,
			args: []arg{{name: "PROOF", complete: files}}, flags: []flag{publicKeyFlag}}.does(verifyProof),
	)
}

func (c *call) publicKey() (seal.PublicKey, error) {
	text, err := c.readText(c.text(publicKeyFlag))
	if err != nil {
		return seal.PublicKey{}, err
	}
	key, err := seal.ParsePublicKey(text)
	if err != nil {
		return key, fmt.Errorf("--key: %w", err)
	}
	return key, nil
}

// verdict is what --json prints for something that verifies.
type verdict struct {
	Events   int64           `json:"events"`
	Root     string          `json:"root"`
	Erased   int64           `json:"erased"`
	Erasures []*seal.Erasure `json:"erasures,omitempty"`
}

func verifyExport(c *call) error {
	key, err := c.publicKey()
	if err != nil {
		return err
	}
	var since tlog.Tree
	if path, given := c.given[sinceFlag.name]; given {
		kept, err := c.readText(path)
		if err == nil {
			since, err = key.Open(seal.Checkpoint(kept))
		}
		if err != nil {
			return fmt.Errorf("--since: %w", err)
		}
	}
	names := map[string]string{}
	verified, err := seal.Verify(each(c.args, c.export), key, since, func(e *eventstore.Event) error {
		if category, id := e.Subject(); category == access.People.Name {
			var person struct {
				Name string `json:"name"`
			}
			if json.Unmarshal(e.Data, &person) == nil && person.Name != "" {
				names[id] = person.Name + " (" + id + ")"
			}
		}
		return nil
	})
	if err != nil {
		return fmt.Errorf("the export does not verify: %w", err)
	}
	if c.json {
		return c.printJSON(verdict{verified.Tree.N, verified.Tree.Hash.String(), verified.Erased, verified.Erasures})
	}
	c.printLine(fmt.Sprintf("Verified %d events. The tree hash is %s.", verified.Tree.N, verified.Tree.Hash))
	if since.N > 0 {
		c.printLine("The log has only grown since the earlier checkpoint.")
	}
	if len(verified.Erasures) > 0 {
		c.printLine(fmt.Sprintf("%d of the events were erased, each under one of these orders:", verified.Erased))
	}
	for _, e := range verified.Erasures {
		c.printLine(safeLine(fmt.Sprintf("  %s, by %s: %s of %s%s. Reason: %s", e.Time.Format(time.RFC3339), cmp.Or(names[e.By], e.By),
			prose.Count(e.Events, "event"), e.Stream, map[bool]string{false: ", not done yet"}[e.Done], e.Reason)))
	}
	return nil
}

// export is one that the command was given, of which - is its input.
func (c *call) export(path string) seal.Export {
	return seal.Export{Name: path, Read: func(read func(io.Reader) error) error {
		if path == "-" {
			return read(input.TextReader(c.cmd.InOrStdin()))
		}
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		defer file.Close()
		defer context.AfterFunc(c.ctx, func() { _ = file.Close() })()
		return read(input.TextReader(file))
	}}
}

func verifyProof(c *call) error {
	key, err := c.publicKey()
	if err != nil {
		return err
	}
	text, err := c.readText(c.args[0])
	if err != nil {
		return err
	}
	proof, err := seal.ParseProof(text)
	if err != nil {
		return err
	}
	tree, err := proof.Check(key)
	if err != nil {
		return fmt.Errorf("the proof does not verify: %w", err)
	}
	if c.json {
		return c.printJSON(verdict{Events: tree.N, Root: tree.Hash.String(), Erased: map[bool]int64{true: 1}[proof.Event.Erased]})
	}
	if proof.Event.Erased {
		c.note("The event is blank, so this shows nothing of what it said. Only an export shows that an erasure covers it.")
	}
	if proof.Event.KeptLeaf != (tlog.Hash{}) {
		c.printLine(fmt.Sprintf("Verified: its leaf is that of event %d of %d. Its envelope is not proved. The tree hash is %s.", proof.Number, tree.N, tree.Hash))
		return nil
	}
	c.printLine(fmt.Sprintf("Verified: %s (%s) is event %d of %d. The tree hash is %s.", proof.Event.ID, proof.Event.Type, proof.Number, tree.N, tree.Hash))
	return nil
}
