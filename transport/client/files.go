package client

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"net/url"
	"time"

	"docket/domain/file"
	"docket/domain/lane"
	"docket/platform/wait"
)

const jobBlob = "/jobs/{}/blobs/{}"

// UploadJobFile stores a file with a job, under a lease. The content is read once for its digest, and again as it is sent.
func (c *Client) UploadJobFile(ctx context.Context, job lane.JobID, a lane.Attempt, content io.ReaderAt) (file.Ref, error) {
	ref, err := file.Measure(io.NewSectionReader(content, 0, math.MaxInt64))
	if err != nil {
		return ref, err
	}
	r := Request{
		Method: http.MethodPut, Route: jobBlob, IDs: []string{string(job), string(ref.Digest)},
		Query: url.Values{"task_id": {string(a.Task)}, "lease": {string(a.Lease)}},
	}
	return ref, c.transfer(ctx, r, io.NewSectionReader(content, 0, ref.Size), func(io.Reader) error { return nil })
}

// DownloadJobFile writes out one of a job's files, and fails if that is not the file that was named. Each byte is written once.
func (c *Client) DownloadJobFile(ctx context.Context, job lane.JobID, ref file.Ref, to io.Writer) error {
	var (
		written = file.NewHasher()
		out     = &keptError{Writer: to}
	)
	err := c.transfer(ctx, Request{Route: jobBlob, IDs: []string{string(job), string(ref.Digest)}}, nil, func(body io.Reader) error {
		_, err := io.CopyN(io.Discard, body, written.Ref().Size)
		if err == nil {
			_, err = io.Copy(io.MultiWriter(out, written), body)
		}
		if out.err != nil { // no fault of the server's, so no reason to ask again
			return nil
		}
		return err
	})
	if err == nil && out.err == nil && written.Ref() != ref {
		return fmt.Errorf("%s sent something other than the file %s", c.base, ref.Digest)
	}
	return cmp.Or(out.err, err)
}

type keptError struct {
	io.Writer
	err error
}

func (w *keptError) Write(data []byte) (n int, _ error) {
	n, w.err = w.Writer.Write(data)
	return n, w.err
}

// transfer sends or receives a file for as long as it keeps moving. Both are safe to repeat, so a broken one is tried again.
func (c *Client) transfer(ctx context.Context, r Request, content *io.SectionReader, read func(io.Reader) error) error {
	target, err := r.target()
	if err != nil {
		return err
	}
	for retries := 0; ; retries++ {
		err := c.retrying(ctx, func() error { return c.transferOnce(ctx, r.method(), target, content, read) })
		if _, broken := errors.AsType[*Unreachable](err); !broken || retries >= c.Retries {
			return err
		}
		if !wait.Sleep(ctx, time.Duration(retries)*time.Second) {
			return ctx.Err()
		}
	}
}

func (c *Client) transferOnce(ctx context.Context, method, target string, content *io.SectionReader, read func(io.Reader) error) error {
	moving, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	stalled := time.AfterFunc(requestTime, func() { stop(errors.New("the transfer has stalled")) })
	defer stalled.Stop()
	request, err := http.NewRequestWithContext(moving, method, c.base+target, nil)
	if err != nil {
		return err
	}
	if content != nil && content.Size() > 0 {
		request.Body, request.ContentLength = io.NopCloser(watchedReader{io.NewSectionReader(content, 0, content.Size()), stalled}), content.Size()
		request.Header.Set("Content-Type", "application/octet-stream")
		request.Header.Set("Expect", "100-continue") // so that a refusal costs no upload
	}
	return c.attempt(ctx, c.patient(), request, func(response *http.Response) error { return read(watchedReader{response.Body, stalled}) })
}

// A watchedReader puts off a timer whenever it is read.
type watchedReader struct {
	io.Reader
	stalled *time.Timer
}

func (r watchedReader) Read(data []byte) (int, error) {
	r.stalled.Reset(requestTime)
	return r.Reader.Read(data)
}
