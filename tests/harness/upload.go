package harness

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
)

// An Upload is a request whose body the test writes when it likes.
type Upload struct {
	net.Conn
	t       *testing.T
	replies *bufio.Reader
}

// StartUpload sends the head of a POST whose body will have some length.
func StartUpload(t *testing.T, c *Client, path string, length int, headerLines ...string) Upload {
	t.Helper()
	return StartSending(t, c, http.MethodPost, path, length, headerLines...)
}

// StartSending is StartUpload with any method.
func StartSending(t *testing.T, c *Client, method, path string, length int, headerLines ...string) Upload {
	t.Helper()
	conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", strings.TrimPrefix(c.URL, "http://"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = conn.Close() })
	fmt.Fprintf(conn, "%s %s HTTP/1.1\r\nHost: docket\r\nAuthorization: Bearer %s\r\nContent-Length: %d\r\n%s\r\n",
		method, Route(path), c.Token, length, strings.Join(headerLines, ""))
	return Upload{conn, t, bufio.NewReader(conn)}
}

// Status reads the next response.
func (u Upload) Status() int {
	u.t.Helper()
	response, err := http.ReadResponse(u.replies, nil)
	if err == nil {
		defer response.Body.Close()
		_, err = io.Copy(io.Discard, response.Body)
	}
	if err != nil {
		u.t.Fatal(err)
	}
	return response.StatusCode
}
