package client

import (
	"context"
	"io"
	"net/http"
)

// Download copies an answer of any length, for as long as that takes.
func (c *Client) Download(ctx context.Context, r Request, to io.Writer) error {
	patient := *c.http
	patient.Timeout = 0
	return c.exchange(ctx, &patient, r, func(response *http.Response) error {
		_, err := io.Copy(to, response.Body)
		return err
	})
}
