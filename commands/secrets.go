package commands

import (
	"context"
	"crypto/rand"
	"strings"

	"docket/commands/secrets"
	"docket/domain/access"
	"docket/domain/secret"
	"docket/domain/tool"
)

var theSecrets = on(secret.Registries, secret.RegistryID)

// SetSecret stores a value, outside the log, in place of any that has its name.
func (svc *Service) SetSecret(ctx context.Context, call Call, name string, d secret.Deposit) (Answer, error) {
	d.Value = strings.TrimSpace(d.Value)
	if call.Key != "" { // the hash rides in the event, where one that covered the value would confirm a guess at it
		call.Hash = tool.Digest(d.Hosts)
	}
	id := secret.ValueID(rand.Text())
	answer, err := execute(ctx, svc, call, theSecrets, func(r *secret.Registry) (outcome, error) {
		events, err := r.Set(call.By, name, d, id)
		if err != nil {
			return outcome{}, err
		}
		return outcome{events: events, id: name}.unless(svc.Secrets.Keep(ctx, *r, events[0].(secret.Set), d.Value))
	})
	if err != nil {
		return answer, err
	}
	svc.Secrets.Sweep(ctx)
	if !answer.replayed {
		return answer, nil
	}
	if differs, err := svc.Secrets.Differs(ctx, name, answer.Version, d.Value); err != nil || !differs {
		return answer, err
	}
	return Answer{}, ErrKeyReused
}

// RemoveSecret deletes a value. Whatever names it fails until it is set again.
func (svc *Service) RemoveSecret(ctx context.Context, call Call, name string) (Answer, error) {
	answer, err := execute(ctx, svc, call, theSecrets, func(r *secret.Registry) (outcome, error) {
		events, err := r.Remove(call.By, name)
		return outcome{events: events, id: name}, err
	})
	if err == nil {
		svc.Secrets.Sweep(ctx)
	}
	return answer, err
}

// StoredSecrets describes them, for admins.
func (svc *Service) StoredSecrets(ctx context.Context, by access.Principal) ([]secrets.Status, error) {
	if err := by.RequireAdmin(); err != nil {
		return nil, err
	}
	return svc.Secrets.Statuses(ctx)
}

// SecretRegistry returns what the log knows of secrets now.
func (svc *Service) SecretRegistry(ctx context.Context) (secret.Registry, error) {
	return inspect(ctx, svc, theSecrets, func(r *secret.Registry) (secret.Registry, error) { return r.Copy(), nil })
}

// checkLent checks a secret that a coworker is being given. A variable may be one that is set only at the next start.
func (svc *Service) checkLent(ctx context.Context, name, endpoint string) error {
	if secret.IsVariable(name) {
		return nil
	}
	return svc.Secrets.Check(ctx, "secret", name, secret.Destination(endpoint))
}
