package commands

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/go-json-experiment/json"

	"docket/domain/event"
	"docket/domain/fault"
	"docket/domain/run"
	"docket/eventstore"
)

// keyLife is how long a client's key is honoured: a day, and an hour for clocks that differ.
const keyLife = 25 * time.Hour

// ErrKeyReused refuses a second request under one key.
var ErrKeyReused = fault.New(fault.Invalid, "idempotency_key_reused",
	"This Idempotency-Key was already used for a different request. Use a new key.")

// A keyring finds the event that carries a key. Two kinds never expire. A stream's id may derive from its first key,
// which therefore could not be used afresh. And a key with no request behind it is a worker's own, derived from work
// that may be taken up again at any time.
type keyring struct {
	versions map[string]int64
	expiring []expiringKey // oldest first
}

type expiringKey struct {
	key string
	at  time.Time
}

func (k *keyring) add(r *eventstore.Request, version int64, used, now time.Time) {
	if k.versions == nil {
		k.versions = map[string]int64{r.Key: version}
		return
	}
	k.versions[r.Key] = version
	if r.Hash != "" {
		k.expiring = append(k.expiring, expiringKey{r.Key, used.Add(keyLife)})
	}
	for len(k.expiring) > 0 && k.expiring[0].at.Before(now) {
		delete(k.versions, k.expiring[0].key)
		k.expiring = k.expiring[1:]
	}
}

// A firstAnswer is stored with the key. The version and position are those of the event that holds it.
type firstAnswer struct {
	ID      string       `json:"id"`
	Number  int          `json:"number,omitzero"`
	Run     run.ID       `json:"run_id,omitempty"`
	Refusal *fault.Error `json:"refusal,omitzero"`
}

func remember(call Call, out outcome, refusal error) (*eventstore.Request, error) {
	first := firstAnswer{ID: out.id, Number: out.number, Run: out.run}
	first.Refusal, _ = errors.AsType[*fault.Error](refusal)
	answer, err := json.Marshal(first)
	return &eventstore.Request{Key: call.Key, Hash: call.Hash, Answer: answer}, err
}

func (svc *Service) replay(ctx context.Context, s *stream, version int64, call Call) (Answer, error) {
	found, err := svc.log.ReadStream(ctx, s.name, version-1, 1)
	if err != nil {
		return Answer{}, err
	}
	if len(found) > 0 && found[0].Erased {
		return Answer{}, fault.ErrErased
	} else if len(found) == 0 || found[0].Request == nil {
		return Answer{}, fmt.Errorf("event %d of %s has left the log", version, s.name)
	}
	if found[0].Request.Hash != call.Hash {
		return Answer{}, ErrKeyReused
	}
	var first firstAnswer
	if err := json.Unmarshal(found[0].Request.Answer, &first); err != nil {
		return Answer{}, err
	}
	if first.Refusal != nil {
		return Answer{}, first.Refusal
	}
	return Answer{ID: first.ID, Version: version, Position: found[0].Position, Number: first.Number, Run: first.Run, replayed: true}, nil
}

// replayNamed finds a retry of a command whose stream derives from a name, and so not from the key.
func replayNamed[S any, P state[S]](ctx context.Context, svc *Service, call Call, category event.Category) (_ Answer, retried bool, _ error) {
	if call.Key == "" {
		return Answer{}, false, nil
	}
	earlier, err := svc.directory.NamedBy(ctx, call.Key)
	if err != nil || earlier == "" {
		return Answer{}, err != nil, err
	}
	answer, err := execute(ctx, svc, call, on(category, earlier), func(P) (outcome, error) { return outcome{}, ErrKeyReused })
	return answer, true, err
}
