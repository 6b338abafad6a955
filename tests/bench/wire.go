package main

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"time"

	"docket/tests/harness"
)

// A wire is one caller's connection. Go's HTTP client costs more than a bare server does, on the same cores, so it
// would hold the baseline back and flatter every ratio.
type wire struct {
	net.Conn
	answers *bufio.Reader
	request []byte
}

// requests is a trial of how many times a second a server answers a request, until settle has returned.
func (s server) requests(ctx context.Context, method string, path func() string, body string, settle func(context.Context) error) trial {
	host := strings.TrimPrefix(s.url, "http://")
	rest := fmt.Sprintf(" HTTP/1.1\r\nHost: %s\r\nAuthorization: Bearer %s\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n%s",
		host, s.token, len(body), body)
	return func() (float64, error) {
		wires := make(chan *wire, callers)
		for range callers {
			conn, err := new(net.Dialer).DialContext(ctx, "tcp", host)
			if err != nil {
				return 0, err
			}
			defer conn.Close()
			_ = conn.SetDeadline(time.Now().Add(longestWait))
			wires <- &wire{Conn: conn, answers: bufio.NewReaderSize(conn, 64<<10)}
		}
		return rate(ctx, func(context.Context, int) error {
			w := <-wires
			defer func() { wires <- w }()
			return w.call(method, " ", harness.Route(path()), rest)
		}, settle)()
	}
}

func (w *wire) call(request ...string) error {
	w.request = w.request[:0]
	for _, part := range request {
		w.request = append(w.request, part...)
	}
	if _, err := w.Write(w.request); err != nil {
		return err
	}
	response, err := http.ReadResponse(w.answers, nil)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	return readAnswer(response, io.Discard)
}
