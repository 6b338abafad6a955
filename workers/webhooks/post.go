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
	"strconv"
	"strings"
	"time"

	"docket/domain/secret"
	"docket/eventstore"
	"docket/platform/retryafter"
	"docket/projections"
)

// signingKey reads a secret in the form that Standard Webhooks gives it.
func (c *Sender) signingKey(ctx context.Context, name, address string) ([]byte, error) {
	const shortest = 24 // bytes
	value, err := c.Commands.Secrets.Value(ctx, name, secret.Destination(address))
	if err != nil {
		return nil, err
	}
	key, err := base64.StdEncoding.DecodeString(strings.TrimPrefix(strings.TrimSpace(value), "whsec_"))
	if err != nil || len(key) < shortest {
		return nil, secret.Unusable("%s must hold whsec_ and the base64 of at least %d random bytes.", name, shortest)
	}
	return key, nil
}

// CanSign says why a secret cannot sign the deliveries to a URL, or nil.
func (c *Sender) CanSign(ctx context.Context, name, address string) error {
	_, err := c.signingKey(ctx, name, address)
	return err
}

// signingKeys returns a subscription's key and, during an overlap, the one before. That may have been removed, if it leaked.
func (c *Sender) signingKeys(ctx context.Context, to projections.Subscription) ([][]byte, error) {
	key, err := c.signingKey(ctx, to.Secret, to.URL)
	previous := to.At(time.Now()).Previous
	if err != nil || previous == "" {
		return [][]byte{key}, err
	}
	old, err := c.signingKey(ctx, previous, to.URL)
	if errors.Is(err, secret.ErrUnusable) {
		return [][]byte{key}, nil
	}
	return [][]byte{key, old}, err
}

// sign returns a signature by each key. A receiver takes a delivery if any one of them is right.
func sign(keys [][]byte, id, timestamp string, body []byte) string {
	signatures := make([]string, len(keys))
	for i, key := range keys {
		mac := hmac.New(sha256.New, key)
		fmt.Fprintf(mac, "%s.%s.%s", id, timestamp, body)
		signatures[i] = "v1," + base64.StdEncoding.EncodeToString(mac.Sum(nil))
	}
	return strings.Join(signatures, " ")
}

// errGone is how a receiver asks to be sent nothing more.
var errGone = errors.New("the receiver answered 410 Gone")

// post sends one event. If the receiver refuses it, it may say how long to wait.
func (c *Sender) post(ctx context.Context, to projections.Subscription, e *eventstore.Event) (wait time.Duration, _ error) {
	keys, err := c.signingKeys(ctx, to)
	if err != nil {
		return 0, err
	}
	sent := projections.Outward(e)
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
	now := strconv.FormatInt(time.Now().Unix(), 10)
	request.Header = http.Header{
		"Content-Type": {"application/cloudevents+json"},
		"Webhook-Id":   {e.ID}, "Webhook-Timestamp": {now}, "Webhook-Signature": {sign(keys, e.ID, now, body)},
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
