package host

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"docket/domain/access"
	"docket/domain/approval"
	"docket/domain/file"
	"docket/domain/lane"
	"docket/host/wrapper"
	"docket/platform/wait"
	"docket/transport/client"
)

const (
	claimWait = "10" // seconds
	// tryTime bounds one try, so that a connection that died silently does not cost the client's whole timeout.
	tryTime                 = 30 * time.Second
	firstRetry, latestRetry = 100 * time.Millisecond, 2 * time.Second
)

// errLeaseLost says that a lane is no longer this host's: its lease lapsed, or its job was cancelled.
var errLeaseLost = errors.New("the lease is lost")

var invalidReports = []lane.FailureCode{lane.ReceiptInvalid, lane.ReviewInvalid, lane.PlanInvalid, lane.SummaryInvalid}

// An invalidReport is the refusal of what an agent wrote, with the exact fault.
type invalidReport struct{ Fault string }

func (r *invalidReport) Error() string { return r.Fault }

// A server is Docket as one host sees it. Each call outlasts an outage, until its context ends, and takes effect once.
// Any that names an assignment may return errLeaseLost.
type server struct {
	api *client.Client // with the host's token
	id  lane.HostID
	log *slog.Logger
}

// send repeats a request, under one key, until the server gives an answer that is its last word.
func (s server) send(ctx context.Context, r client.Request) ([]byte, error) {
	r.Key = rand.Text()
	if err := strikeTokens(&r); err != nil {
		return nil, err
	}
	var answer []byte
	err := s.persist(ctx, func() (err error) {
		try, cancel := context.WithTimeout(ctx, tryTime)
		defer cancel()
		answer, err = s.api.Send(try, r)
		return err
	})
	return answer, err
}

func (s server) persist(ctx context.Context, try func() error) error {
	for pause := firstRetry; ; pause = min(2*pause, latestRetry) {
		err := try()
		_, away := errors.AsType[*client.Unreachable](err)
		refusal, refused := errors.AsType[*client.Refusal](err)
		switch {
		case refused && refusal.Code == lane.ErrLeaseLost.Code:
			return errLeaseLost
		case refused && slices.Contains(invalidReports, lane.FailureCode(refusal.Code)):
			return &invalidReport{Fault: refusal.Detail}
		case refused && (refusal.Temporary() || refusal.Status >= http.StatusInternalServerError):
		case !away && !errors.Is(err, context.DeadlineExceeded):
			return err
		}
		if pause == firstRetry && ctx.Err() == nil {
			s.log.Warn("waiting for the server", "error", err)
		}
		if !wait.Sleep(ctx, pause) {
			return ctx.Err()
		}
	}
}

// strikeTokens takes out any token that an agent came upon and repeated, for which the server would refuse its whole report.
func strikeTokens(r *client.Request) (err error) {
	body, isFile := r.Body.(client.File)
	if r.Body == nil {
		return nil
	} else if !isFile {
		body.MediaType = "application/json"
		body.Content, err = json.Marshal(r.Body, jsontext.AllowInvalidUTF8(true))
	}
	body.Content = access.StrikeTokens(body.Content, func(string) bool { return true })
	r.Body = body
	return err
}

func (s server) command(ctx context.Context, r client.Request) error {
	_, err := s.send(ctx, r)
	return err
}

// answerTo leaves the answer zero if the server gave no content.
func answerTo[T any](ctx context.Context, s server, r client.Request) (answer T, err error) {
	data, err := s.send(ctx, r)
	if err == nil && len(data) > 0 {
		err = json.Unmarshal(data, &answer)
	}
	return answer, err
}

func (s server) own(method, verb string, body any) client.Request {
	return client.Request{Method: method, Route: "/hosts/{}/" + verb, IDs: []string{string(s.id)}, Body: body}
}

func leased(a lane.Assignment, method, verb string, body any) client.Request {
	return client.Request{
		Method: method, Route: "/jobs/{}/lanes/{}/" + verb, IDs: []string{string(a.Job), string(a.Task)},
		Query: url.Values{"lease": {string(a.Lease)}}, Body: body,
	}
}

func markdown(text string) client.File {
	return client.File{MediaType: "text/markdown", Content: []byte(text)}
}

// Advertise sends the host's manifest.
func (s server) Advertise(ctx context.Context, m lane.Manifest) error {
	return s.command(ctx, s.own(http.MethodPut, "capability", m))
}

// Stop says that the host takes no more lanes.
func (s server) Stop(ctx context.Context) error {
	_, err := s.api.Send(ctx, s.own(http.MethodPost, "stop", nil))
	return err
}

// Claim waits a while for a lane, and returns nil if none was ready.
func (s server) Claim(ctx context.Context) (*lane.Assignment, error) {
	r := s.own(http.MethodPost, "claim", struct{}{})
	r.Query = url.Values{"wait": {claimWait}}
	return answerTo[*lane.Assignment](ctx, s, r)
}

// Verify sends the receipt of the probe. It may return an *invalidReport.
func (s server) Verify(ctx context.Context, receipt string) error {
	return s.command(ctx, s.own(http.MethodPost, "verification", markdown(receipt)))
}

// Files returns a job's file bus.
func (s server) Files(ctx context.Context, job lane.JobID) (lane.Files, error) {
	return answerTo[lane.Files](ctx, s, client.Request{Route: "/jobs/{}/files", IDs: []string{string(job)}})
}

// LeaseStatus returns how a lease stands.
func (s server) LeaseStatus(ctx context.Context, a lane.Assignment) (lane.LeaseStatus, error) {
	return answerTo[lane.LeaseStatus](ctx, s, leased(a, http.MethodGet, "lease", nil))
}

// Renew extends a lease.
func (s server) Renew(ctx context.Context, a lane.Assignment, where string) error {
	return s.command(ctx, leased(a, http.MethodPost, "renew", lane.Renewal{Where: where}))
}

// Ask puts a question in the inbox.
func (s server) Ask(ctx context.Context, a lane.Assignment, q lane.Question) (approval.ID, error) {
	answer, err := answerTo[lane.Answer](ctx, s, leased(a, http.MethodPost, "asks", q))
	return answer.ID, err
}

// PinBase offers a commit as the job's base, and returns the one that was offered first.
func (s server) PinBase(ctx context.Context, a lane.Assignment, commit lane.Commit) (lane.Commit, error) {
	pinned, err := answerTo[struct {
		ID lane.Commit `json:"id"`
	}](ctx, s, leased(a, http.MethodPost, "base", lane.Revision{Commit: commit}))
	return pinned.ID, err
}

// Download returns one of a job's files.
func (s server) Download(ctx context.Context, job lane.JobID, ref file.Ref) ([]byte, error) {
	var content bytes.Buffer
	err := s.persist(ctx, func() error {
		content.Reset()
		return s.api.DownloadJobFile(ctx, job, ref, &content)
	})
	return content.Bytes(), err
}

// upload stores the files that a parcel names. The bundle goes last, as the server can refuse a secret only in the others.
func (s server) upload(ctx context.Context, a lane.Assignment, p *wrapper.Parcel) error {
	for _, ref := range slices.Backward(p.Files()) {
		if err := s.persist(ctx, func() error {
			_, err := s.api.UploadJobFile(ctx, a.Job, lane.Attempt{Task: a.Task, Lease: a.Lease}, bytes.NewReader(p.Contents[ref.Digest]))
			return err
		}); err != nil {
			return err
		}
	}
	return nil
}

// Report sends what an agent wrote, with its work or with the fault that the host found. It may return an *invalidReport.
func (s server) Report(ctx context.Context, a lane.Assignment, o wrapper.Outcome) error {
	verb := string(a.Role)
	if a.Role == lane.Work {
		verb = "receipt"
	}
	r := leased(a, http.MethodPost, verb, markdown(o.Report))
	if o.Fault != "" {
		r.Query.Set("fault", string(access.StrikeTokens([]byte(o.Fault), func(string) bool { return true })))
	} else if o.Parcel != nil {
		if err := s.upload(ctx, a, o.Parcel); err != nil {
			return err
		}
		r.Body = lane.Handover{Receipt: o.Report, Work: o.Parcel.Delivery}
	}
	return s.command(ctx, r)
}

// ReportMerge says what came of a merge, whose files have been uploaded.
func (s server) ReportMerge(ctx context.Context, a lane.Assignment, result lane.MergeResult) error {
	return s.command(ctx, leased(a, http.MethodPost, "merge", result))
}

// Fail says why a lane has no report.
func (s server) Fail(ctx context.Context, a lane.Assignment, f lane.Failure) error {
	return s.command(ctx, leased(a, http.MethodPost, "failure", f))
}

// Release queues a lane again.
func (s server) Release(ctx context.Context, a lane.Assignment) error {
	return s.command(ctx, leased(a, http.MethodPost, "release", struct{}{}))
}
