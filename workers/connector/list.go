package connector

import (
	"context"
	"errors"
	"fmt"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"docket/domain/run"
	"docket/domain/tool"
	"docket/platform/wait"
)

const (
	maxTools     = 1000
	maxListBytes = 900 << 10
	// maxPages stops a server that sends new cursors for ever, and no new tools.
	maxPages = 2 * maxTools
)

// Tools asks the server for all of its tools, under its own names.
func (p *Pool) Tools(ctx context.Context, at tool.Address) ([]tool.Definition, error) {
	ctx, release := wait.Within(ctx, p.life)
	defer release()
	striker, err := p.Secrets.Striker(ctx)
	if err != nil {
		return nil, err
	}
	for retried := false; ; retried = true {
		s, reused, err := p.session(ctx, at)
		if err != nil {
			return nil, fmt.Errorf("connector %s: %w", at.Name, err)
		}
		tools, err := s.list(ctx, s.cleaner(striker))
		if err == nil {
			return tools, nil
		}
		if errors.Is(err, context.DeadlineExceeded) || errors.Is(err, errSilent) {
			s.broken.Store(true) // or a program that hangs would never be replaced
		}
		// Only using a session shows that its server has restarted, and listing is safe to repeat.
		if retried || !reused || !s.broken.Load() || ctx.Err() != nil {
			return nil, s.redact(striker, fmt.Errorf("connector %s: listing tools: %w", at.Name, err))
		}
	}
}

func (s *session) list(ctx context.Context, clean cleaner) ([]tool.Definition, error) {
	var (
		tools  []tool.Definition
		size   int
		cursor string
	)
	named, followed := map[string]bool{}, map[string]bool{}
	// The first cursor is empty, so the last page also leads to one that has been followed.
	for !followed[cursor] {
		if followed[cursor] = true; len(followed) > maxPages {
			return nil, fmt.Errorf("the list has more than %d pages", maxPages)
		}
		page, err := s.page(ctx, cursor)
		if err != nil {
			return nil, err
		}
		for _, listed := range page.Tools {
			d, err := listed.definition(clean)
			if err != nil {
				return nil, fmt.Errorf("tool %q: %w", listed.Name, err)
			}
			if d.Name == "" || named[d.Name] {
				continue
			}
			named[d.Name] = true
			encoded, err := json.Marshal(d)
			if err != nil {
				return nil, err
			}
			tools, size = append(tools, d), size+len(encoded)
		}
		cursor = page.NextCursor
		size += len(cursor)
		if len(tools) > maxTools {
			return nil, fmt.Errorf("the server has more than %d tools", maxTools)
		}
		if size > maxListBytes {
			return nil, fmt.Errorf("the list takes more than %d KiB", maxListBytes>>10)
		}
	}
	return tools, nil
}

type toolPage struct {
	Tools      []listedTool `json:"tools"`
	NextCursor string       `json:"nextCursor"`
}

func (s *session) page(ctx context.Context, cursor string) (page toolPage, err error) {
	raw, err := s.ask(ctx, &exchange{about: "tools/list"}, func(ctx context.Context) error {
		_, err := s.client.ListTools(ctx, &mcp.ListToolsParams{Cursor: cursor})
		return err
	})
	if err == nil {
		err = json.Unmarshal(raw, &page, lenient)
	}
	return page, err
}

type listedTool struct {
	Name        string         `json:"name"`
	Description string         `json:"description"`
	Input       jsontext.Value `json:"inputSchema"`
	Output      jsontext.Value `json:"outputSchema"`
}

func (t listedTool) definition(clean cleaner) (d tool.Definition, err error) {
	d.Name, d.Description = run.Storable(t.Name), clean(t.Description)
	if d.Arguments, err = clean.json(t.Input); err != nil {
		return d, err
	}
	if d.Arguments == nil {
		d.Arguments = jsontext.Value(`{"type":"object"}`)
	}
	d.Result, err = clean.json(t.Output)
	return d, err
}
