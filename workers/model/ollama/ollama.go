// Package ollama asks Ollama through its own API. Its OpenAI route cannot set the size of the context, which is small by
// default, and drops what does not fit without an error.
package ollama

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"docket/domain/run"
	"docket/workers/model"
	"docket/workers/model/internal/wire"
)

const (
	fingerprint = "fp_ollama"
	maxLine     = 4 << 20
	// versionTime is ample for Ollama to say its version.
	versionTime = 5 * time.Second
)

// A Route leads to Ollama's own API, beside an OpenAI-compatible address that may turn out to be Ollama's.
// Nothing is sent by it until a reply has said so.
type Route struct {
	settings model.Settings
	client   wire.Client
	root     string
	header   http.Header

	looked sync.Once
	usable atomic.Bool
}

// NewRoute returns the route beside settings.URL.
func NewRoute(settings model.Settings) *Route {
	client, base := wire.NewClient(settings)
	root, _, _ := strings.Cut(strings.TrimRight(base.Path, "/")+"/", "/v1/")
	base.Path = strings.TrimRight(root, "/")
	header := http.Header{}
	if settings.Key != "" {
		header.Set("Authorization", "Bearer "+settings.Key)
	}
	return &Route{settings: settings, client: client, root: base.String(), header: header}
}

// Usable reports whether to ask by this route.
func (r *Route) Usable() bool { return r.usable.Load() }

// Recognise reports whether a system_fingerprint on the OpenAI route is Ollama's. The first time that one is, it looks
// for Ollama's own API, as a proxy may pass the fingerprint on and answer anything at other paths.
func (r *Route) Recognise(ctx context.Context, systemFingerprint string) bool {
	known := strings.Contains(systemFingerprint, fingerprint)
	if known {
		r.looked.Do(func() { r.usable.Store(r.tellsVersion(ctx)) })
	}
	return known
}

func (r *Route) tellsVersion(ctx context.Context) bool {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), versionTime) // the answer serves every later call
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, r.root+"/api/version", nil)
	if err != nil {
		return false
	}
	request.Header = r.header
	response, err := r.client.Do(request)
	if err != nil {
		return false
	}
	defer response.Body.Close()
	var told struct {
		Version string `json:"version"`
	}
	body, err := io.ReadAll(io.LimitReader(response.Body, maxLine))
	return err == nil && wire.Unmarshal(body, &told) == nil && told.Version != ""
}

// Ask makes one attempt.
func (r *Route) Ask(ctx context.Context, request model.Request, draft *wire.Draft) error {
	if len(request.Tools) > 0 {
		draft.Buffered()
	}
	stream, err := r.client.Post(ctx, r.root+"/api/chat", r.header, newChat(r.settings, request))
	if noSuchRoute(err) {
		r.usable.Store(false)
		return wire.ErrAdapted
	} else if err != nil {
		return err
	}
	defer stream.Close()
	return read(stream, draft)
}

// noSuchRoute tells a server that lacks the route from an Ollama that lacks the model, which also answers 404.
func noSuchRoute(err error) bool {
	refusal, ok := errors.AsType[*wire.ServerError](err)
	if !ok {
		return false
	}
	return refusal.Status == http.StatusNotFound && !strings.HasPrefix(refusal.Message, "model ") ||
		refusal.Status == http.StatusForbidden || refusal.Status == http.StatusMethodNotAllowed || refusal.Status/100 == 3
}

func read(stream io.Reader, draft *wire.Draft) error {
	lines := bufio.NewScanner(stream)
	lines.Buffer(nil, maxLine)
	for lines.Scan() {
		var line struct {
			Message message `json:"message"`
			Error   string  `json:"error"`
			Done    bool    `json:"done"`
			Reason  string  `json:"done_reason"`
			Input   int     `json:"prompt_eval_count"`
			Output  int     `json:"eval_count"`
		}
		if err := wire.Unmarshal(lines.Bytes(), &line); err != nil {
			return cmp.Or(lines.Err(), fmt.Errorf("the server sent a malformed line: %w", err))
		} else if line.Error != "" {
			return wire.ReadError(0, lines.Bytes())
		}
		draft.Think(line.Message.Thinking)
		draft.Say(line.Message.Content)
		for _, c := range line.Message.Calls {
			if call := draft.Begin(c.ID, c.Function.Name); c.Function.Arguments.Kind() != 'n' {
				draft.Extend(call, string(c.Function.Arguments))
			}
		}
		if line.Done || draft.Err() != nil {
			draft.Truncated, draft.Usage = line.Reason == "length", run.Usage{Input: line.Input, Output: line.Output}
			return draft.Err()
		}
	}
	return cmp.Or(lines.Err(), model.ErrUnfinished)
}

// Unshortened refuses a reply from the OpenAI route to a prompt that Ollama has cut. That shows only in the usage:
// no text has fewer tokens than words.
func Unshortened(request model.Request, usage run.Usage) error {
	words := len(strings.Fields(request.Instruction))
	for _, m := range request.Messages {
		words += len(strings.Fields(m.Text))
	}
	if usage.Input > 0 && usage.Input < words {
		return fmt.Errorf("%w: Ollama read only %d tokens of it; let Docket reach /api/version and /api/chat, or raise OLLAMA_CONTEXT_LENGTH", model.ErrOverflow, usage.Input)
	}
	return nil
}
