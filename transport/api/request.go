package api

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/gin-gonic/gin"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"docket/commands"
	"docket/domain/access"
	"docket/domain/fault"
	"docket/domain/folio"
	"docket/domain/folio/word"
	"docket/transport/session"
)

// maxBody admits the largest document.
const maxBody = folio.MaxDocumentSize

// A request is an authenticated one.
type request struct {
	gin   *gin.Context
	ctx   context.Context
	token access.TokenHash
	by    access.Principal
	query url.Values

	call     commands.Call
	file     []byte // not nil if the body is a file
	fileType string
}

// admit authenticates a request, and holds it to its token's rate and to its route's query parameters.
func (s *server) admit(c *gin.Context, params ...string) (r *request, err error) {
	secret, err := session.Secret(c.Request)
	if err != nil {
		return nil, err
	}
	r = &request{gin: c, ctx: c.Request.Context(), token: access.HashToken(secret)}
	if c.Request.Method == http.MethodGet {
		if r.ctx, err = s.Views.Arrive(r.ctx); err != nil {
			return nil, err
		}
	}
	if r.by, err = s.Commands.Authenticate(r.ctx, r.token); err != nil {
		return nil, err
	}
	if err := s.limits.tokens.Allow(string(r.by.Token)); err != nil {
		return nil, err
	}
	if !storable(c.Request.URL.Path) {
		return nil, fault.NotFound("thing")
	}
	r.query, err = ParseQuery(c.Request, params...)
	return r, err
}

func storable(text string) bool { return utf8.ValidString(text) && !strings.ContainsRune(text, 0) }

// path returns a path parameter as a typed id.
func path[ID ~string](r *request, name string) ID { return ID(r.gin.Param(name)) }

// either returns a field of the body or, as a file has no fields, the query parameter of the same name.
func either[T ~string](r *request, name string, fromBody T) T {
	return cmp.Or(fromBody, T(r.query.Get(name)))
}

// agreesWith refuses a query parameter that a JSON body contradicts, as one of the two would go unheeded.
func (r *request) agreesWith(body []byte) error {
	if len(r.query) == 0 {
		return nil
	}
	var (
		fields map[string]any
		c      fault.Check
	)
	_ = json.Unmarshal(body, &fields) // what is no object has no fields
	for _, name := range []string{"workspace_id", "project_id", "title"} {
		if inBody, _ := fields[name].(string); inBody != "" && inBody != cmp.Or(r.query.Get(name), inBody) {
			c.Fail(name, "has one value in the query and another in the body; give it once")
		}
	}
	return c.Err()
}

// bufferedRead is longer than it takes to read a body that came with its headers.
const bufferedRead = 50 * time.Microsecond

// receive returns a request's body and its media type. A body can be held back, and must not carry
// its sender's rights past their revocation, so after any wait they are looked up again.
func (s *server) receive(r *request, rt route) (data []byte, mediaType string, err error) {
	admitted := time.Now()
	if data, mediaType, err = r.read(rt); err == nil && time.Since(admitted) > bufferedRead {
		r.by, err = s.Commands.Authenticate(r.ctx, r.token)
	}
	return data, mediaType, err
}

func (r *request) read(rt route) (data []byte, mediaType string, err error) {
	limit, length := cmp.Or(rt.limit, maxBody), r.gin.Request.ContentLength
	if mediaType = strings.ToLower(r.gin.ContentType()); mediaType != word.MediaType {
		limit = min(limit, maxBody)
	}
	body := bytes.NewBuffer(make([]byte, 0, min(max(length, 0), 64<<10)+bytes.MinRead))
	if length <= limit {
		_, err = body.ReadFrom(http.MaxBytesReader(r.gin.Writer, r.gin.Request.Body, limit))
	}
	if _, over := errors.AsType[*http.MaxBytesError](err); over || length > limit {
		return nil, "", fault.New(fault.TooLarge, "too_large", "This route takes at most %d MiB. Divide what you are sending.", limit>>20)
	} else if err != nil {
		return nil, "", fault.New(fault.Malformed, "malformed", "The body did not arrive whole: %v.", err)
	}
	if body.Len() > 0 && mediaType != "" && mediaType != "application/json" && !slices.Contains(rt.files, mediaType) {
		advice := "Set Content-Type to " + strings.Join(slices.Compact(append([]string{"application/json"}, rt.properTypes()...)), " or ") + "."
		if slices.Contains(rt.files, word.MediaType) {
			advice = notWord[mediaType] + advice
		}
		return nil, "", fault.New(fault.Unsupported, "unsupported_media_type", "%s", advice)
	}
	return body.Bytes(), mediaType, nil
}

var notWord = map[string]string{
	"application/pdf":    "Docket cannot read a PDF. Ask for the Word file. ",
	"application/msword": "Docket cannot read Word's old .doc format. Save the file as .docx. ",
}

const maxKey = 255

var correlationShape = regexp.MustCompile(`^[\w.:/=+-]{1,128}$`)

// readTerms reads the headers that say on what terms a command is issued.
func (r *request) readTerms(body []byte) error {
	var c fault.Check
	r.call = commands.Call{By: r.by, Correlation: r.gin.GetHeader("X-Correlation-Id")}
	if r.call.Correlation != "" && !correlationShape.MatchString(r.call.Correlation) {
		c.Fail("X-Correlation-Id", "must be at most 128 letters, digits and . : / = + - _")
	}
	if match := r.gin.GetHeader("If-Match"); match != "" && match != "*" {
		version, err := strconv.ParseInt(strings.Trim(match, `"`), 10, 64)
		if r.call.IfMatch = &version; err != nil {
			c.Fail("If-Match", `must be one version in quotes, such as "7"`)
		}
	}
	if key := r.gin.GetHeader("Idempotency-Key"); len(key) > maxKey {
		c.Fail("Idempotency-Key", "must be at most %d characters", maxKey)
	} else if key != "" {
		if r.file == nil {
			body = canonical(body)
		}
		r.call.Key = digest([]byte(r.by.ID), []byte(r.gin.Request.Method), []byte(r.gin.Request.URL.Path), []byte(key))
		r.call.Hash = digest([]byte(r.query.Encode()), body)
	}
	return c.Err()
}

// canonical lets a retry differ from the first attempt in spacing and in the order of its keys.
func canonical(body jsontext.Value) []byte {
	body = body.Clone()
	if len(body) == 0 {
		return []byte("{}")
	}
	_ = body.Format(jsontext.ReorderRawObjects(true)) // on failure it is left as it came
	return body
}

func digest(parts ...[]byte) string {
	hash := sha256.New()
	for _, part := range parts {
		hash.Write(part)
		hash.Write([]byte{0})
	}
	return hex.EncodeToString(hash.Sum(nil)[:16])
}
