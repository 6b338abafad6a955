package connector

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"docket/domain/tool"
	"docket/platform/wait"
)

// ErrOutcomeUnknown is wrapped by any error after which the call may have reached the tool.
var ErrOutcomeUnknown = errors.New("the tool may or may not have run")

// Call sends one call, at most once. It may take as long as ctx allows, provided that the server reports progress.
func (p *Pool) Call(ctx context.Context, at tool.Address, name string, args jsontext.Value) (tool.Result, error) {
	ctx, release := wait.Within(ctx, p.life)
	defer release()
	// It is read ahead, so that nothing can fail between a result and its being struck.
	striker, err := p.Secrets.Striker(ctx)
	if err != nil {
		return tool.Result{}, err
	}
	s, reused, err := p.session(ctx, at)
	// A call cannot be repeated on a new session, so it must not be what finds the old one gone.
	if reused && !s.alive(ctx) {
		s, _, err = p.session(ctx, at)
	}
	if err != nil {
		return tool.Result{}, fmt.Errorf("connector %s: %w", at.Name, err)
	}
	result, err := s.call(ctx, name, args, s.cleaner(striker))
	if err != nil {
		return tool.Result{}, s.redact(striker, fmt.Errorf("connector %s: calling %s: %w", at.Name, name, err))
	}
	return result, nil
}

func (s *session) call(ctx context.Context, name string, args jsontext.Value, clean cleaner) (tool.Result, error) {
	params := &mcp.CallToolParams{Name: name}
	if len(args) > 0 {
		if !args.IsValid() {
			return tool.Result{}, errors.New("the arguments are not JSON")
		}
		params.Arguments = args
	}
	x := &exchange{about: "tools/call " + name, progressToken: rand.Text(), once: true}
	params.SetProgressToken(x.progressToken)
	raw, err := s.ask(ctx, x, func(ctx context.Context) error {
		_, err := s.client.CallTool(ctx, params)
		return err
	})
	if err != nil {
		if x.outcomeUnknown.Load() {
			err = fmt.Errorf("%w: %w", ErrOutcomeUnknown, err)
		}
		return tool.Result{}, err
	}
	result, err := readResult(raw, clean)
	if err != nil {
		return tool.Result{}, fmt.Errorf("%w: its answer is unreadable: %w", ErrOutcomeUnknown, err)
	}
	return result, nil
}
