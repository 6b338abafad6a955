package main

import (
	"context"
	"errors"
	"io"
	"net"
	"slices"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"cmp"

	"docket/commands/packages"
)

func doctorCommand() *cobra.Command {
	var s settings
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check a server's settings, and say what to mend",
		Long: `Check a server's settings, and say what to mend.

It takes the server's own flags, variables and configuration file, so run it as the server's
user and in its environment. It asks each model for a tool call and each connector for its tools.
It changes nothing, and works before the first start or beside a running server.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := s.resolve(cmd, nil); err != nil {
				return report(cmd.OutOrStdout(), []finding{wrong("configuration", err, "Correct that and run this again: the other checks depend on it.")})
			}
			findings := s.examine(cmd.Context())
			if cmd.Context().Err() != nil {
				return errors.New("interrupted")
			}
			return report(cmd.OutOrStdout(), findings)
		},
	}
	s.declare(cmd.Flags())
	return cmd
}

func (s *settings) examine(ctx context.Context) []finding {
	findings := []finding{fine("configuration", "every setting is known and valid")}
	work, err := s.prepareWork()
	if work.Connectors != nil {
		defer work.Connectors.Close()
	}
	set := s.peekAdminSettings(ctx, work.configured)
	if set.read {
		shipped, _ := packages.Load(s.Package) // a fault in it is another finding
		err = cmp.Or(s.checkSecretNames(set.registry, shipped), err)
	}
	var models []probe
	if err != nil {
		findings[0] = wrong("configuration", err, "Correct that and run this again: models and connectors may have gone unchecked.")
	} else {
		models = modelProbes(work.Models, set.lineup)
	}
	if work.Connectors != nil {
		work.useSecrets(set.resolver)
	}
	storage, log := s.examineStorage(ctx)
	if set.read {
		storage = append(storage, s.examineSecrets(ctx, set.resolver))
	}
	// This finds only what would stop a start. It sends the collector nothing.
	if stop, err := startTraces(ctx); err != nil {
		findings = append(findings, wrong("traces", err, "Correct that variable, or unset it."))
	} else {
		stop()
	}
	if s.Package != "" {
		findings = append(findings, s.examinePackage())
	}
	findings = append(findings, s.examineAddress(ctx))
	if s.TLSCert != "" {
		findings = append(findings, s.examineTLS(time.Now()))
	}
	return slices.Concat(findings, storage, atOnce(ctx, slices.Concat(models, s.connectorProbes(work.Connectors, log), s.providerProbes())))
}

func (s *settings) examinePackage() finding {
	if _, err := packages.Load(s.Package); err != nil {
		return wrong("package", err, "Correct the folder that --package names.")
	}
	return fine("package", "%s can be installed", s.Package)
}

// examineAddress tries another port than the server's, which a running server holds and a starting one needs.
func (s *settings) examineAddress(ctx context.Context) finding {
	const subject = "address"
	address, err := net.ResolveTCPAddr("tcp", s.Listen)
	var listener io.Closer
	if err == nil {
		address.Port = 0
		listener, err = new(net.ListenConfig).Listen(ctx, "tcp", address.String())
	}
	if err != nil {
		return wrong(subject, err, "Give --listen a HOST:PORT of this machine, such as 127.0.0.1:8470.")
	}
	defer listener.Close()
	if !address.IP.IsLoopback() && s.TLSCert == "" && s.PublicURL == "" {
		return caution(subject, s.Listen+" is plain HTTP, open to other machines", "Give --tls-cert and --tls-key, or put a proxy before it and give --public-url.")
	}
	return fine(subject, "%s is on this machine", s.Listen)
}

// A probe asks something of another program, which may be slow to answer.
type probe func(context.Context) finding

func atOnce(ctx context.Context, probes []probe) []finding {
	ctx, cancel := context.WithTimeout(ctx, listingTime)
	defer cancel()
	findings := make([]finding, len(probes))
	var group sync.WaitGroup
	for i, ask := range probes {
		group.Go(func() { findings[i] = ask(ctx) })
	}
	group.Wait()
	return findings
}
