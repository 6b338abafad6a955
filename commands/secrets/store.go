package secrets

import (
	"context"
	"crypto/subtle"
	"log/slog"
	"time"

	"docket/domain/fault"
	"docket/domain/secret"
	"docket/eventstore"
	"docket/platform/sqldb"
	"docket/platform/vault"
)

// A Store is a resolver that can also write. A value goes into the vault before the event that names it is appended, and
// leaves after the event that retires it. So a kill at any point leaves the old secret whole, or the new one.
type Store struct {
	Resolver
	db sqldb.DB
	// ownKey says that the key file is in the default place, where one may be made.
	ownKey bool
}

// Open prepares the vault in a database. It makes a key only if it may, and only while no value is encrypted under another.
func Open(ctx context.Context, db sqldb.DB, keyFile string, ownKey bool, registry func(context.Context) (secret.Registry, error)) (*Store, error) {
	s := &Store{db: db, ownKey: ownKey}
	s.Registry, s.KeyFile = registry, keyFile
	s.Boxes = func(ctx context.Context) (vault.Boxes, error) { return vault.Read(ctx, db) }
	if err := vault.Prepare(ctx, db); err != nil {
		return nil, err
	}
	known, err := registry(ctx)
	if err != nil {
		return nil, err
	}
	if _, err := s.key(ctx, known); err != nil {
		slog.ErrorContext(ctx, "stored secrets cannot be used or set on this node; docket doctor says what to do", "key", keyFile, "error", err)
	}
	s.Sweep(ctx)
	return s, nil
}

// key returns the one key that all the values are under. A node that has another must add none, as no other node could read it.
func (s *Store) key(ctx context.Context, registry secret.Registry) (vault.Key, error) {
	boxes, err := s.Boxes(ctx)
	if err != nil {
		return vault.Key{}, eventstore.Unavailable(err)
	}
	inUse := map[string]bool{}
	for _, stored := range registry.Secrets() {
		if box, kept := boxes[string(stored.Value)]; kept {
			inUse[box.KeyID] = true
		}
	}
	if s.ownKey && len(inUse) == 0 {
		if err := vault.CreateKey(s.KeyFile); err != nil {
			return vault.Key{}, eventstore.Unavailable(err)
		}
	}
	const ifLost = "If the key is lost, remove every secret, and then set each again."
	key, err := vault.ReadKey(s.KeyFile)
	if err != nil {
		return key, fault.New(fault.Conflict, "no_secrets_key", "%s %s", problems[NoKey], ifLost)
	} else if len(inUse) > 0 && !inUse[key.ID] {
		return key, fault.New(fault.Conflict, "wrong_secrets_key",
			"This node's secrets key is not the one that the stored secrets are encrypted under. Give every node the same file, with --secrets-key. %s", ifLost)
	}
	return key, nil
}

// Keep puts a value in the vault, for an event that is about to be appended to the registry. It is harmless to repeat.
func (s *Store) Keep(ctx context.Context, registry secret.Registry, e secret.Set, value string) error {
	if variable(e.Name) != "" {
		return fault.New(fault.Conflict, "name_taken", "The operator has set a variable called %s, which would be used instead. Choose another name.", e.Name)
	}
	key, err := s.key(ctx, registry)
	if err != nil {
		return err
	}
	return eventstore.Unavailable(vault.Put(ctx, s.db, string(e.Value), key.Seal(value, label(e))))
}

// Differs reports whether a secret is still as it was set at a version of the registry, and has another value than this one.
func (s *Store) Differs(ctx context.Context, name string, version int64, value string) (bool, error) {
	v, err := s.read(ctx)
	stored, _ := v.Secret(name)
	kept, known := v.values[stored.Value]
	return known && stored.Version == version && subtle.ConstantTimeCompare([]byte(kept), []byte(value)) == 0, err
}

// strayLife is far longer than a command takes. A value that no event names by then is that of a command which failed.
const strayLife = 24 * time.Hour

// Sweep deletes the values that no secret has. If it fails, the next change or start does it.
func (s *Store) Sweep(ctx context.Context) {
	if err := s.sweep(ctx); err != nil {
		slog.WarnContext(ctx, "old values of secrets could not be deleted yet", "error", err)
	}
}

func (s *Store) sweep(ctx context.Context) error {
	boxes, err := s.Boxes(ctx)
	if err != nil {
		return err
	}
	v, err := s.read(ctx)
	if err != nil {
		return err
	}
	for id, box := range boxes {
		if _, inUse := v.states[secret.ValueID(id)]; !inUse && (v.Retired(secret.ValueID(id)) || time.Since(box.Made) > strayLife) {
			if err := vault.Delete(ctx, s.db, id); err != nil {
				return err
			}
		}
	}
	return nil
}
