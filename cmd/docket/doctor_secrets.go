package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"runtime"
	"strings"

	"docket/commands"
	"docket/commands/secrets"
	"docket/domain/llm"
	"docket/domain/prose"
	"docket/domain/secret"
	"docket/eventstore"
	"docket/platform/disk"
	"docket/platform/sqldb"
	"docket/platform/vault"
)

// adminSettings are the secrets and the models as a server would find them now.
type adminSettings struct {
	registry secret.Registry
	resolver *secrets.Resolver
	lineup   llm.Lineup
	// read says that the log could be. If it could not, another finding says why.
	read bool
}

func (s *settings) peekAdminSettings(ctx context.Context, configured llm.Lineup) adminSettings {
	a := adminSettings{lineup: configured}
	a.read = nil == s.peekLog(ctx, func(log eventstore.Log) (err error) {
		svc := commands.New(log, nil)
		svc.Configured = configured
		lineup, err := svc.Lineup(ctx)
		if err == nil {
			a.lineup = lineup
			a.registry, err = svc.SecretRegistry(ctx)
		}
		return err
	})
	a.resolver = &secrets.Resolver{
		KeyFile: s.secretsKeyPath(), Boxes: s.peekVault,
		Registry: func(context.Context) (secret.Registry, error) { return a.registry, nil },
	}
	return a
}

func (s *settings) peekVault(ctx context.Context) (_ vault.Boxes, err error) {
	boxes := vault.Boxes{}
	read := func(q sqldb.Querier) (err error) {
		if boxes, err = vault.Read(ctx, q); disk.TableMissing(err) {
			return nil
		}
		return err
	}
	if s.DB != "" {
		err = s.with(ctx, statePart, func(db sqldb.DB) error { return read(db) })
	} else {
		err = sqldb.PeekSQLite(s.pathOf(statePart), read)
	}
	return boxes, err
}

func (s *settings) examineSecrets(ctx context.Context, resolver *secrets.Resolver) finding {
	const subject, giveKey = "secrets", "Give --secrets-key a copy of secrets.key from the node that set them. If it is lost, remove every secret, and then set each again."
	if err := s.checkSecretsKey(); err != nil {
		return wrong(subject, err, "Give --secrets-key a copy of a node's secrets.key, which the server's user may read.")
	}
	stored, err := resolver.Statuses(ctx)
	if err != nil {
		return wrong(subject, err, "Let the server's user read "+s.nameOf(statePart)+".")
	}
	in := map[secrets.State][]string{}
	for _, status := range stored {
		in[status.State] = append(in[status.State], status.Name)
	}
	names := func(state secrets.State) string { return strings.Join(in[state], ", ") }
	path := s.secretsKeyPath()
	switch _, err := vault.ReadKey(path); {
	case in[secrets.NoKey] != nil:
		return wrong(subject, fmt.Errorf("there is no key to decrypt %s: %w", names(secrets.NoKey), err), giveKey)
	case in[secrets.WrongKey] != nil:
		return wrong(subject, fmt.Errorf("%s is not the key that encrypted %s", path, names(secrets.WrongKey)), giveKey)
	case in[secrets.NoValue] != nil:
		return wrong(subject, fmt.Errorf("the database holds no value for %s, as after a restore from an export", names(secrets.NoValue)),
			"Set each again, with docket secret set, or remove it.")
	case errors.Is(err, fs.ErrNotExist):
		return fine(subject, "none is stored, and %s will be made at the next start", path)
	case err != nil:
		return wrong(subject, err, "No secret is stored, so remove that file, and the next start makes another.")
	}
	if info, err := os.Stat(path); err == nil && info.Mode().Perm()&0o004 != 0 && runtime.GOOS != "windows" {
		return caution(subject, "every user may read "+path, "Run chmod 600 on it.")
	}
	return fine(subject, "%s can decrypt what is stored: %s", path, prose.Count(len(stored), "secret"))
}
