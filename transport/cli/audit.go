package cli

import (
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/mod/sumdb/tlog"

	"docket/domain/input"
	"docket/eventstore/seal"
)

var (
	publicKeyFlag = flag{name: "key", complete: files, help: "the `FILE` that docket audit key printed"}.needed()
	sinceFlag     = flag{name: "since", complete: files, help: "a checkpoint `FILE` kept from earlier, to show that the log has only grown"}
)

func auditNoun() *cobra.Command {
	return noun("audit", "Export the log, and prove that it is unaltered",
		download(command{name: "key", summary: "Print the public key"}, "/audit/key"),
		download(command{name: "checkpoint", summary: "Print a signed checkpoint of the whole log"}, "/audit/checkpoint"),
		download(command{name: "export", summary: "Print the whole log, closed by a checkpoint"}, "/audit/export"),
		download(command{name: "proof", summary: "Print the proof that one event is in the log", args: []arg{{name: "EVENT"}}}, "/events/{}/proof"),
		show(command{name: "status", summary: "Say whether the log still matches its seal"}, "/audit/status", func(c *call, r seal.Report) error {
			c.printRecord(record{{"State", r.State}, {"Reason", r.Reason}, {"Sealed", r.Sealed}, {"Signed", r.Signed}, {"Audited", r.AuditedAt}})
			return nil
		}),
		command{name: "verify", summary: "Check an export, offline, and name the first bad event", offline: true,
			args: []arg{{name: "EXPORT", complete: files}}, flags: []flag{publicKeyFlag, sinceFlag}}.does(verifyExport),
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
	Events int64  `json:"events"`
	Root   string `json:"root"`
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
	export := c.cmd.InOrStdin()
	if c.args[0] != "-" {
		file, err := os.Open(c.args[0])
		if err != nil {
			return err
		}
		defer file.Close()
		defer context.AfterFunc(c.ctx, func() { _ = file.Close() })()
		export = file
	}
	verified, err := seal.Verify(input.TextReader(export), key, since, nil)
	if err != nil {
		return fmt.Errorf("the export does not verify: %w", err)
	}
	if c.json {
		return c.printJSON(verdict{verified.Tree.N, verified.Tree.Hash.String()})
	}
	c.printLine(fmt.Sprintf("Verified %d events. The tree hash is %s.", verified.Tree.N, verified.Tree.Hash))
	if since.N > 0 {
		c.printLine("The log has only grown since the earlier checkpoint.")
	}
	return nil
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
		return c.printJSON(verdict{tree.N, tree.Hash.String()})
	}
	c.printLine(fmt.Sprintf("Verified: %s (%s) is event %d of %d. The tree hash is %s.", proof.Event.ID, proof.Event.Type, proof.Number, tree.N, tree.Hash))
	return nil
}
