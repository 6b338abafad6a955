package main

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"docket/commands"
	"docket/commands/secrets"
	"docket/domain/roster"
	"docket/domain/secret"
	"docket/platform/sqldb"
	"docket/platform/vault"
)

func (s *settings) secretsKeyPath() string {
	return cmp.Or(s.SecretsKey, filepath.Join(s.Data, "secrets.key"))
}

// checkSecretsKey holds a path that the operator gave to having a key. None is made there.
func (s *settings) checkSecretsKey() error {
	if s.SecretsKey == "" {
		return nil
	}
	if _, err := vault.ReadKey(s.SecretsKey); err != nil {
		return fmt.Errorf("--secrets-key: %w", err)
	}
	return nil
}

func (s *settings) openSecrets(ctx context.Context, db sqldb.DB, svc *commands.Service) (*secrets.Store, error) {
	return secrets.Open(ctx, db, s.secretsKeyPath(), s.SecretsKey == "", svc.SecretRegistry)
}

// checkSecretNames holds the operator's files to naming secrets that exist. One that an admin has set and removed passes, as a
// server that would not start could never be given it again.
func (s *settings) checkSecretNames(registry secret.Registry, shipped roster.Package) error {
	named := map[string]string{}
	for name, m := range s.Models {
		named["models."+name+".key"] = m.Secret
	}
	if s.OIDC != nil {
		named["oidc.client_secret"] = s.OIDC.ClientSecret
	}
	// These may name a variable that is not set, and then fail when they are used.
	for name, p := range s.Connectors {
		for variable, its := range p.Secrets {
			if !secret.IsVariable(its) {
				named["connectors."+name+".secrets."+variable] = its
			}
		}
	}
	for _, agent := range shipped.Agents {
		if !secret.IsVariable(agent.Secret) {
			named["the secret of the package's agent "+string(agent.ID)] = agent.Secret
		}
	}
	for _, setting := range slices.Sorted(maps.Keys(named)) {
		switch name := named[setting]; {
		case name == "" || registry.WasSet(name):
		case !secret.IsVariable(name):
			return fmt.Errorf("%s %s", setting, secret.NameRule)
		case os.Getenv(name) == "":
			return fmt.Errorf("%s names %s, which is not set", setting, name)
		}
	}
	return nil
}
