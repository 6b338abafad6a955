package main

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"syscall"

	"docket/tests/harness"
	"docket/tests/pgtest"
)

// A server is a process that answers HTTP, and the token with which it is called.
type server struct {
	url, token string
	process    *exec.Cmd
}

// launch starts a server, and waits for it to print its address.
func launch(cmd *exec.Cmd, token string) (server, error) {
	cmd.Stderr, cmd.SysProcAttr = os.Stderr, pgtest.DieWithParent()
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return server{}, err
	}
	s := server{token: token, process: cmd}
	line, err := bufio.NewReader(stdout).ReadString('\n')
	if err != nil {
		s.stop()
		return server{}, fmt.Errorf("%s did not start: %w", cmd.Path, err)
	}
	s.url = strings.TrimSpace(strings.TrimPrefix(line, "Docket is listening on "))
	return s, nil
}

func (s server) stop() {
	if s.process != nil && s.process.ProcessState == nil {
		_ = s.process.Process.Signal(syscall.SIGTERM)
		_ = s.process.Wait()
	}
}

func (s server) as(token string) server {
	s.token = token
	return s
}

var client = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: callers}, Timeout: longestWait}

// A refusal is an answer that is no success.
type refusal struct {
	status int
	text   string
}

func (r *refusal) Error() string { return r.text }

func asJSON(v any) harness.File {
	return harness.File{Type: "application/json", Content: harness.JSON{Value: v}.String()}
}

// send makes a request to a harness.Route, and copies the answer to a writer.
func (s server) send(ctx context.Context, method, path string, body harness.File, answer io.Writer) error {
	request, err := http.NewRequestWithContext(ctx, method, s.url+harness.Route(path), strings.NewReader(body.Content))
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+s.token)
	request.Header.Set("Content-Type", cmp.Or(body.Type, "application/json"))
	response, err := client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if err := readAnswer(response, answer); err != nil {
		return fmt.Errorf("%s %s: %w", method, path, err)
	}
	return nil
}

func readAnswer(response *http.Response, answer io.Writer) error {
	if response.StatusCode/100 != 2 {
		problem, _ := io.ReadAll(response.Body)
		return &refusal{response.StatusCode, fmt.Sprintf("%s: %s", response.Status, problem)}
	}
	_, err := io.Copy(answer, response.Body)
	return err
}

func (s server) get(ctx context.Context, path string) error {
	return s.send(ctx, http.MethodGet, path, harness.File{}, io.Discard)
}

func (s server) post(ctx context.Context, path string, body harness.File) error {
	return s.send(ctx, http.MethodPost, path, body, io.Discard)
}

// A script makes requests one after another, and reads their answers. After the first that fails it makes none.
type script struct {
	ctx context.Context
	err error
}

func (sc *script) text(s server, method, path string, body harness.File) string {
	var answer bytes.Buffer
	if sc.err == nil {
		sc.err = s.send(sc.ctx, method, path, body, &answer)
	}
	return answer.String()
}

func (sc *script) do(s server, method, path string, body harness.File) (answer harness.JSON) {
	if text := sc.text(s, method, path, body); sc.err == nil {
		sc.err = json.Unmarshal([]byte(text), &answer.Value)
	}
	return answer
}

func (sc *script) get(s server, path string) harness.JSON {
	return sc.do(s, http.MethodGet, path, harness.File{})
}

func (sc *script) post(s server, path string, body harness.Obj) harness.JSON {
	return sc.do(s, http.MethodPost, path, asJSON(body))
}

// await repeats a query until a field of its answer has a value.
func (sc *script) await(s server, path, field, value string) {
	sc.err = cmp.Or(sc.err, await(sc.ctx, func() (bool, error) { return sc.get(s, path).Str(field) == value, sc.err }))
}
