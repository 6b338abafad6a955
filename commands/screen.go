package commands

import (
	"bytes"
	"context"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"docket/domain/access"
	"docket/domain/event"
	"docket/eventstore"
)

const (
	// maxLookups bounds the token-shaped strings that one append may have looked up. Any more are taken to be live.
	maxLookups = 1000
	// minOperatorToken is the length below which an operator's token could be an ordinary word, and is not looked for.
	minOperatorToken = 16
)

// screen keeps live tokens out of what is about to be appended. A caller is refused, and can mend the text. What a
// worker records, such as a tool's result, cannot be had again, so the token is struck from it: from stored, and from
// the events that are returned.
func (svc *Service) screen(ctx context.Context, by access.Principal, category event.Category, events []event.Event, stored []eventstore.Event) ([]event.Event, error) {
	tokens := tokenFinder{svc: svc}
	if id := []byte(stored[0].CorrelationID); by.Token != "" && !bytes.Equal(tokens.strike(ctx, id), id) {
		return nil, access.ErrSecretInText
	}
	for i := range stored {
		e := &stored[i]
		data := tokens.strike(ctx, e.Data)
		switch {
		case tokens.err != nil:
			return nil, tokens.err
		case bytes.Equal(data, e.Data):
			continue
		case by.Token != "":
			return nil, access.ErrSecretInText
		}
		struck, err := category.Decode(e.Type, e.Schema, data)
		if err != nil {
			return nil, err
		}
		events = slices.Clone(events)
		events[i], e.Data = struck, data
	}
	return events, nil
}

// screenAhead refuses what will take several appends before the first, so that no part of it is stored.
func (svc *Service) screenAhead(ctx context.Context, content any) error {
	data, err := json.Marshal(content)
	if err != nil {
		return err
	}
	tokens := tokenFinder{svc: svc}
	if !bytes.Equal(tokens.strike(ctx, data), data) {
		return access.ErrSecretInText
	}
	return tokens.err
}

// A tokenFinder looks each token-shaped string up once.
type tokenFinder struct {
	svc  *Service
	live map[string]bool
	err  error
}

func (f *tokenFinder) strike(ctx context.Context, data []byte) []byte {
	if chosen := f.svc.OperatorToken; len(chosen) >= minOperatorToken {
		quoted, _ := jsontext.AppendQuote(nil, chosen)
		if inJSON := quoted[1 : len(quoted)-1]; bytes.Contains(data, inJSON) && f.isLive(ctx, chosen) {
			data = bytes.ReplaceAll(data, inJSON, []byte(access.StruckToken))
		}
	}
	return access.StrikeTokens(data, func(secret string) bool { return f.isLive(ctx, secret) })
}

func (f *tokenFinder) isLive(ctx context.Context, secret string) bool {
	if live, known := f.live[secret]; known || f.err != nil {
		return live
	} else if len(f.live) >= maxLookups {
		return true
	} else if f.live == nil {
		f.live = map[string]bool{}
	}
	holder, found, err := f.svc.directory.Principal(ctx, access.HashToken(secret))
	f.live[secret], f.err = found && !holder.Expired(f.svc.now()), err
	return f.live[secret]
}
