// Package secrets is the one way from a secret's name to its value, whether an admin stored it or the operator set it as a variable.
// The log says which secrets there are and where each may go. Their values are in the vault.
package secrets

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"

	"docket/domain/fault"
	"docket/domain/llm"
	"docket/domain/secret"
	"docket/eventstore"
	"docket/platform/vault"
)

// A Resolver reads secrets. It asks the log each time, so a change on any node holds from the next use.
// The zero one knows only the environment's.
type Resolver struct {
	// Registry reads the log, and Boxes the vault.
	Registry func(context.Context) (secret.Registry, error)
	Boxes    func(context.Context) (vault.Boxes, error)
	// KeyFile is read whenever a value is first needed, so putting it right takes no restart.
	KeyFile string

	mu     sync.Mutex
	opened map[secret.ValueID]string
}

// A State says whether a stored secret can be used on this node.
type State string

// The states.
const (
	Ready    State = "ready"
	NoValue  State = "no_value"
	NoKey    State = "no_key"
	WrongKey State = "wrong_key"
)

// A Status is all that anyone is told of a stored secret.
type Status struct {
	Name    string        `json:"name" example:"crm"`
	Hosts   []secret.Host `json:"hosts" example:"https://crm.example.com"`
	State   State         `json:"state" enum:"ready,no_value,no_key,wrong_key" doc:"On the node that answers."`
	Problem string        `json:"problem,omitempty" doc:"What to do about any state but ready."`
}

var problems = map[State]string{
	NoValue:  "Its value is not in this database, as after a restore from an export. Set it again.",
	NoKey:    "This node cannot read the key that secrets are encrypted under. Put secrets.key back in its data folder, or name a copy with --secrets-key.",
	WrongKey: "This node's secrets key is not the one that it was encrypted under. Give every node the same file, with --secrets-key.",
}

// errUnknown does not quote the name, which may be a secret that was given by mistake.
var errUnknown = secret.Unusable("No secret has that name.")

// Value returns a secret that is about to be sent somewhere. Unless storage is at fault, an error is a *fault.Error.
func (r *Resolver) Value(ctx context.Context, name string, to secret.Destination) (string, error) {
	if value := variable(name); value != "" {
		return value, nil
	}
	v, err := r.read(ctx)
	if err != nil {
		return "", err
	}
	s, stored := v.Secret(name)
	switch {
	case !stored && (secret.IsVariable(name) || v.WasSet(name)):
		return "", secret.Unusable("The secret %s is not set on the server.", name)
	case !stored:
		return "", errUnknown
	case v.states[s.Value] != Ready:
		return "", secret.Unusable("The secret %s cannot be used. %s", name, problems[v.states[s.Value]])
	}
	if err := s.MayGo(to); err != nil {
		return "", err
	}
	return v.values[s.Value], nil
}

// Check is Value for a field that has just been given a secret's name, if it is not empty.
func (r *Resolver) Check(ctx context.Context, field, name string, to secret.Destination) error {
	if name == "" {
		return nil
	}
	_, err := r.Value(ctx, name, to)
	return InField(field, err)
}

// InField makes a reason why a secret cannot be used the fault of the field that names it. It passes any other error on.
func InField(field string, err error) error {
	switch refusal, _ := errors.AsType[*fault.Error](err); {
	case refusal == errUnknown:
		return fault.InField(field, secret.NameRule)
	case errors.Is(err, secret.ErrUnusable):
		return fault.InField(field, "cannot be used: %s", strings.TrimSuffix(refusal.Detail, "."))
	}
	return err
}

// variable returns what the operator has set under a name. It goes before a stored secret of that name.
func variable(name string) string {
	if !secret.IsVariable(name) {
		return ""
	}
	return os.Getenv(name)
}

// Striker knows every value that this node can read now.
func (r *Resolver) Striker(ctx context.Context) (secret.Striker, error) {
	v, err := r.read(ctx)
	values := []string{os.Getenv(llm.KeyVariable)}
	for _, value := range v.values {
		values = append(values, value)
	}
	for _, setting := range os.Environ() {
		if name, value, _ := strings.Cut(setting, "="); secret.IsVariable(name) {
			values = append(values, value)
		}
	}
	return secret.Striker{}.With(values...), err
}

// Statuses describes the stored secrets.
func (r *Resolver) Statuses(ctx context.Context) (list []Status, _ error) {
	v, err := r.read(ctx)
	for _, s := range v.Secrets() {
		state := v.states[s.Value]
		list = append(list, Status{s.Name, s.Hosts, state, problems[state]})
	}
	return list, err
}

// A view is the stored secrets at one moment.
type view struct {
	secret.Registry
	values map[secret.ValueID]string
	states map[secret.ValueID]State
}

func (r *Resolver) read(ctx context.Context) (v view, err error) {
	if r.Registry == nil {
		return v, nil
	}
	if v.Registry, err = r.Registry(ctx); err != nil {
		return v, err
	}
	for {
		lacking, err := r.open(ctx, &v)
		if err != nil || len(lacking) == 0 {
			return v, err
		}
		// A value is also gone if it was replaced between the two reads.
		later, err := r.Registry(ctx)
		replaced := false
		for _, id := range lacking {
			replaced = replaced || later.Retired(id)
		}
		if err != nil || !replaced {
			return v, err
		}
		v.Registry = later
	}
}

// open fills in a view's values, and returns those that the vault lacks. It keeps them until they are retired.
func (r *Resolver) open(ctx context.Context, v *view) (lacking []secret.ValueID, err error) {
	r.mu.Lock()
	opened := r.opened
	r.mu.Unlock()
	var (
		boxes  vault.Boxes
		key    vault.Key
		keyErr error
	)
	v.values, v.states = map[secret.ValueID]string{}, map[secret.ValueID]State{}
	for _, s := range v.Secrets() {
		if value, known := opened[s.Value]; known {
			v.values[s.Value], v.states[s.Value] = value, Ready
			continue
		}
		if boxes == nil {
			if boxes, err = r.Boxes(ctx); err != nil {
				return nil, eventstore.Unavailable(err)
			}
			key, keyErr = vault.ReadKey(r.KeyFile)
		}
		switch box, kept := boxes[string(s.Value)]; {
		case !kept:
			v.states[s.Value], lacking = NoValue, append(lacking, s.Value)
		case keyErr != nil:
			v.states[s.Value] = NoKey
		case box.KeyID != key.ID:
			v.states[s.Value] = WrongKey
		default:
			if value, err := key.Open(box, label(s.Set)); err != nil {
				v.states[s.Value] = NoValue
			} else {
				v.values[s.Value], v.states[s.Value] = value, Ready
			}
		}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.opened = v.values
	return lacking, nil
}

// label ties a value to its name and its hosts, so that whoever can write to the database, and has no key, cannot send it elsewhere.
func label(s secret.Set) string { return fmt.Sprintf("%q %q %q", s.Value, s.Name, s.Hosts) }
