package client

import (
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"docket/domain/file"
	"docket/domain/lane"
)

// breakingOnce returns a client of a server that drops its first connection, once serve has had its say.
func breakingOnce(t *testing.T, serve func(w http.ResponseWriter, r *http.Request, first bool)) *Client {
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		first := requests.Add(1) == 1
		if serve(w, r, first); first {
			panic(http.ErrAbortHandler)
		}
	}))
	t.Cleanup(server.Close)
	c, err := New(server.URL, "token")
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestABrokenUploadIsSentAgainWhole(t *testing.T) {
	t.Parallel()
	want := file.RefTo([]byte("the whole file"))
	c := breakingOnce(t, func(_ http.ResponseWriter, r *http.Request, _ bool) {
		if sent, _ := file.Measure(r.Body); sent != want || !strings.HasSuffix(r.URL.Path, string(want.Digest)) {
			t.Errorf("%s was sent %v", r.URL, sent)
		}
	})
	if ref, err := c.UploadJobFile(t.Context(), "job", lane.Attempt{}, strings.NewReader("the whole file")); ref != want || err != nil {
		t.Errorf("got %v: %v", ref, err)
	}
}

func TestABrokenDownloadWritesEachByteOnceAndIsChecked(t *testing.T) {
	t.Parallel()
	c := breakingOnce(t, func(w http.ResponseWriter, _ *http.Request, first bool) {
		_, _ = io.WriteString(w, "the whole")
		if _ = http.NewResponseController(w).Flush(); !first {
			_, _ = io.WriteString(w, " file")
		}
	})
	var got strings.Builder
	if err := c.DownloadJobFile(t.Context(), "job", file.RefTo([]byte("the whole file")), &got); got.String() != "the whole file" || err != nil {
		t.Errorf("got %q: %v", &got, err)
	}
	if c.DownloadJobFile(t.Context(), "job", file.RefTo([]byte("another file")), io.Discard) == nil {
		t.Error("the wrong file was taken for the right one")
	}
	reader, closed := io.Pipe()
	_ = reader.Close()
	if err := c.DownloadJobFile(t.Context(), "job", file.RefTo([]byte("the whole file")), closed); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("a failure to write came out as %v", err)
	}
}
