package api

import (
	"context"
	"errors"
	"io"
	"net/http"
	"reflect"
	"regexp"
	"strconv"
	"time"

	"github.com/gin-gonic/gin"

	"docket/commands"
	"docket/domain/fault"
	"docket/domain/file"
)

const octetStream = "application/octet-stream"

// isUpload marks a request that may be refused with much of its body still to come.
const isUpload = "upload"

// uploading declares a PUT of a file under the digest in its path. It needs no Idempotency-Key to be safe to repeat.
func uploading(s *server, rt route, serve func(*request, commands.Upload) (file.Ref, error)) {
	rt.method, rt.files = http.MethodPut, []string{octetStream}
	s.document(rt, http.StatusOK, nil, nil, reflect.TypeFor[file.Ref]())
	handle(s, rt, http.StatusOK, func(r *request) (file.Ref, error) {
		r.gin.Set(isUpload, true)
		if err := s.Room(r.ctx); err != nil {
			return file.Ref{}, err
		} else if err := r.readTerms(nil); err != nil {
			return file.Ref{}, err
		}
		body := uploadReader{r.gin.Request.Body, http.NewResponseController(r.gin.Writer)}
		defer func() { _ = body.control.SetWriteDeadline(time.Now().Add(stall)) }()
		return serve(r, commands.Upload{Digest: path[file.Digest](r, "digest"), Size: r.gin.Request.ContentLength, Content: body, Token: r.token})
	})
}

// An uploadReader gives a body as long as it needs, for as long as it keeps coming.
type uploadReader struct {
	body    io.Reader
	control *http.ResponseController
}

func (u uploadReader) Read(data []byte) (int, error) {
	_ = u.control.SetReadDeadline(time.Now().Add(stall))
	_ = u.control.SetWriteDeadline(time.Time{}) // in HTTP/2 one that has passed cannot be put off
	n, err := u.body.Read(data)
	if err != nil && !errors.Is(err, io.EOF) {
		return n, fault.New(fault.Malformed, "malformed", "The body did not arrive whole: %v.", err)
	}
	_ = u.control.SetReadDeadline(time.Time{}) // its passing would cancel the request
	return n, err
}

// A binaryFile is a stored file as an answer. Its content is an agent's or a stranger's, so no browser may render it.
type binaryFile struct {
	download
	size int64
}

func (binaryFile) mediaTypes() []string { return []string{octetStream} }

func (f binaryFile) write(c *gin.Context) {
	c.Header("Content-Security-Policy", "sandbox; default-src 'none'")
	c.Header("Content-Length", strconv.FormatInt(f.size, 10))
	f.download.write(c)
}

// A textFile is a stored file that is served as plain text.
type textFile struct{ binaryFile }

func (textFile) mediaTypes() []string { return []string{"text/plain"} }

func asText(ctx context.Context, f commands.File, name string) textFile {
	answer := asBinary(ctx, f, name)
	answer.mediaType = "text/plain; charset=utf-8"
	return textFile{answer}
}

var unsafeInFilename = regexp.MustCompile(`[^\w.+-]+`)

func asBinary(ctx context.Context, f commands.File, name string) binaryFile {
	content := func(w io.Writer) error { return f.Copy(ctx, w) }
	return binaryFile{download{octetStream, unsafeInFilename.ReplaceAllString(name, "_"), content}, f.Size}
}
