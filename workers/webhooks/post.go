package webhooks

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"strings"
	"time"

	"docket/domain/delivery"
	"docket/domain/file"
	"docket/eventstore"
	"docket/platform/retryafter"
)

// signingKey reads a secret in the form that Standard Webhooks gives it.
func signingKey(variable string) ([]byte, error) {
	const shortest = 24 // bytes
	value := strings.TrimSpace(os.Getenv(variable))
	if value == "" {
		return nil, fmt.Errorf("%s is not set on the server", variable)
	}
	key, err := base64.StdEncoding.DecodeString(strings.TrimPrefix(value, "whsec_"))
	if err != nil || len(key) < shortest {
		return nil, fmt.Errorf("%s must hold whsec_ and the base64 of at least %d random bytes", variable, shortest)
	}
	return key, nil
}

// CanSign says why a variable holds no signing secret, or nil.
func CanSign(variable string) error {
	_, err := signingKey(variable)
	return err
}

// errGone is how a receiver asks to be sent nothing more.
var errGone = errors.New("the receiver answered 410 Gone")

// post sends one event. If the receiver refuses it, it may say how long to wait.
func (c *Sender) post(ctx context.Context, to delivery.Terms, e *eventstore.Event) (wait time.Duration, _ error) {
	key, err := signingKey(to.Secret)
	if err != nil {
		return 0, err
	}
	sent := *e
	sent.Data = file.WithoutContent(e.Type, e.Data)
	body, err := c.Encode(&sent)
	if err != nil {
		return 0, err
	}
	ctx, cancel := context.WithTimeout(ctx, answerTime)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, to.URL, bytes.NewReader(body))
	if err != nil {
		return 0, err
	}
	now, mac := strconv.FormatInt(time.Now().Unix(), 10), hmac.New(sha256.New, key)
	fmt.Fprintf(mac, "%s.%s.%s", e.ID, now, body)
	request.Header = http.Header{
		"Content-Type": {"application/cloudevents+json"},
		"Webhook-Id":   {e.ID}, "Webhook-Timestamp": {now}, "Webhook-Signature": {"v1," + base64.StdEncoding.EncodeToString(mac.Sum(nil))},
	}
	response, err := c.Client.Do(request)
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return 0, failed.Err // without the URL, which may hold a receiver's own token
	}
	defer response.Body.Close()
	_, _ = io.CopyN(io.Discard, response.Body, 64<<10) // so that the connection can be used again
	if response.StatusCode/100 == 2 {
		return 0, nil
	}
	if response.StatusCode == http.StatusGone {
		return 0, errGone
	}
	wait, _ = retryafter.Parse(response.Header)
	return wait, fmt.Errorf("the receiver answered %d", response.StatusCode)
}
