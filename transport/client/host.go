package client

import (
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"net/http"
	"net/url"
	"time"

	"github.com/go-json-experiment/json"

	"docket/domain/access"
	"docket/domain/approval"
	"docket/domain/lane"
	"docket/host"
	"docket/platform/wait"
	"docket/transport/api"
)

const (
	claimWait = "10" // seconds
	// hostRequestTime bounds one try, so that a connection that died silently does not cost the whole of requestTime.
	hostRequestTime         = 30 * time.Second
	firstRetry, latestRetry = 100 * time.Millisecond, 2 * time.Second
)

// A Host calls a server with a host's token. It is a host.Server.
type Host struct {
	Client *Client
	ID     lane.HostID
	Log    *slog.Logger
}

// send repeats a request, under one key, until the server gives an answer that is its last word.
func (h Host) send(ctx context.Context, r Request) ([]byte, error) {
	r.Key = rand.Text()
	if err := strikeTokens(&r); err != nil {
		return nil, err
	}
	for pause := firstRetry; ; pause = min(2*pause, latestRetry) {
		try, cancel := context.WithTimeout(ctx, hostRequestTime)
		answer, err := h.Client.Send(try, r)
		cancel()
		_, away := errors.AsType[*Unreachable](err)
		refusal, refused := errors.AsType[*Refusal](err)
		switch {
		case refused && refusal.Code == lane.ErrLeaseLost.Code:
			return nil, host.ErrLeaseLost
		case refused && (refusal.Code == string(lane.ReceiptInvalid) || refusal.Code == string(lane.ReviewInvalid)):
			return nil, &host.InvalidReport{Fault: refusal.Detail}
		case refused && (refusal.passing() || refusal.Status >= http.StatusInternalServerError):
		case !away && !errors.Is(err, context.DeadlineExceeded):
			return answer, err
		}
		if pause == firstRetry && ctx.Err() == nil {
			h.Log.Warn("waiting for the server", "error", err)
		}
		if !wait.Sleep(ctx, pause) {
			return nil, ctx.Err()
		}
	}
}

// strikeTokens takes out any token that an agent came upon and repeated, for which the server would refuse its whole report.
func strikeTokens(r *Request) (err error) {
	file, isFile := r.Body.(File)
	if r.Body == nil {
		return nil
	} else if !isFile {
		file.MediaType = "application/json"
		file.Content, err = json.Marshal(r.Body)
	}
	file.Content = access.StrikeTokens(file.Content, func(string) bool { return true })
	r.Body = file
	return err
}

func (h Host) command(ctx context.Context, r Request) error {
	_, err := h.send(ctx, r)
	return err
}

// answerTo leaves the answer zero if the server gave no content.
func answerTo[T any](ctx context.Context, h Host, r Request) (answer T, err error) {
	data, err := h.send(ctx, r)
	if err == nil && len(data) > 0 {
		err = json.Unmarshal(data, &answer)
	}
	return answer, err
}

func (h Host) own(method, verb string, body any) Request {
	return Request{Method: method, Route: "/hosts/{}/" + verb, IDs: []string{string(h.ID)}, Body: body}
}

func leased(a lane.Assignment, method, verb string, body any) Request {
	return Request{
		Method: method, Route: "/jobs/{}/lanes/{}/" + verb, IDs: []string{string(a.Job), string(a.Task)},
		Query: url.Values{"lease": {string(a.Lease)}}, Body: body,
	}
}

func markdown(text string) File { return File{MediaType: "text/markdown", Content: []byte(text)} }

// Advertise sends the host's manifest.
func (h Host) Advertise(ctx context.Context, m lane.Manifest) error {
	return h.command(ctx, h.own(http.MethodPut, "capability", m))
}

// Claim waits a while for a lane.
func (h Host) Claim(ctx context.Context) (*lane.Assignment, error) {
	r := h.own(http.MethodPost, "claim", struct{}{})
	r.Query = url.Values{"wait": {claimWait}}
	return answerTo[*lane.Assignment](ctx, h, r)
}

// Verify sends the receipt of the probe.
func (h Host) Verify(ctx context.Context, receipt string) error {
	return h.command(ctx, h.own(http.MethodPost, "verification", markdown(receipt)))
}

// Files returns a job's file bus.
func (h Host) Files(ctx context.Context, job lane.JobID) (lane.Files, error) {
	return answerTo[lane.Files](ctx, h, Request{Route: "/jobs/{}/files", IDs: []string{string(job)}})
}

// LeaseStatus returns how a lease stands.
func (h Host) LeaseStatus(ctx context.Context, a lane.Assignment) (lane.LeaseStatus, error) {
	return answerTo[lane.LeaseStatus](ctx, h, leased(a, http.MethodGet, "lease", nil))
}

// Renew extends a lease.
func (h Host) Renew(ctx context.Context, a lane.Assignment, where string) error {
	return h.command(ctx, leased(a, http.MethodPost, "renew", api.Renewal{Where: where}))
}

// Ask puts a question in the inbox.
func (h Host) Ask(ctx context.Context, a lane.Assignment, q lane.Question) (approval.ID, error) {
	answer, err := answerTo[lane.Answer](ctx, h, leased(a, http.MethodPost, "asks", q))
	return answer.ID, err
}

// Report sends a receipt or a review.
func (h Host) Report(ctx context.Context, a lane.Assignment, report, fault string) error {
	verb := "receipt"
	if a.Role == lane.Review {
		verb = "review"
	}
	r := leased(a, http.MethodPost, verb, markdown(report))
	if fault != "" {
		r.Query.Set("fault", fault)
	}
	return h.command(ctx, r)
}

// Fail says why a lane has no report.
func (h Host) Fail(ctx context.Context, a lane.Assignment, f lane.Failure) error {
	return h.command(ctx, leased(a, http.MethodPost, "failure", f))
}

// Release queues a lane again.
func (h Host) Release(ctx context.Context, a lane.Assignment) error {
	return h.command(ctx, leased(a, http.MethodPost, "release", struct{}{}))
}
