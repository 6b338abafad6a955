package main

import (
	"bufio"
	"bytes"
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"github.com/gin-gonic/gin"

	"docket/tests/harness"
	"docket/tests/pgtest"
)

type server struct {
	url, token string
	stop       func()
}

var client = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: connections}, Timeout: time.Minute}

func (s *server) call(ctx context.Context, method, path, body string) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, method, s.url+"/api/v1"+path, strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "Bearer "+s.token)
	request.Header.Set("Content-Type", "application/json")
	response, err := client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode/100 != 2 {
		err = fmt.Errorf("%s %s: %s: %s", method, path, response.Status, answer)
	}
	return answer, err
}

// startDocket runs the binary as it ships, with only the rate limit off. Its log is empty, unless fill is given.
func startDocket(ctx context.Context, database string, fill func(dir, url string) error) (*server, error) {
	url, drop := "", func() {}
	if database == "postgres" {
		var err error
		if url, drop, err = pgtest.NewDatabase(); err != nil {
			return nil, err
		}
	}
	dir, err := os.MkdirTemp("", "docket-bench-")
	if err != nil {
		return nil, err
	}
	cleanUp := func() {
		drop()
		_ = os.RemoveAll(dir)
	}
	if fill != nil {
		if err := fill(dir, url); err != nil {
			cleanUp()
			return nil, err
		}
	}
	token := rand.Text()
	cmd := exec.CommandContext(ctx, *binary, "serve", "--listen", "127.0.0.1:0", "--data", dir, "--db", url, "--rate-limit", "0", "--log-level", "warn")
	cmd.Env = append(harness.CleanEnv(), "DOCKET_ADMIN_TOKEN="+token)
	return start(cmd, token, cleanUp)
}

func startBare(ctx context.Context, answer []byte) (*server, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	cmd := exec.CommandContext(ctx, self, "-bare")
	cmd.Stdin = bytes.NewReader(answer)
	return start(cmd, "", func() {})
}

func start(cmd *exec.Cmd, token string, cleanUp func()) (*server, error) {
	cmd.Stderr, cmd.SysProcAttr = os.Stderr, pgtest.DieWithParent()
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		cleanUp()
		return nil, err
	}
	s := &server{token: token, stop: func() {
		_ = cmd.Process.Signal(syscall.SIGTERM)
		_ = cmd.Wait()
		cleanUp()
	}}
	line, err := bufio.NewReader(stdout).ReadString('\n')
	if err != nil {
		s.stop()
		return nil, fmt.Errorf("%s did not start: %w", cmd.Path, err)
	}
	s.url = strings.TrimSpace(strings.TrimPrefix(line, "Docket is listening on "))
	return s, nil
}

// serveBare is the baseline: gin with no middleware, which decodes the same body and sends
// the answer on its standard input. It authenticates nobody and stores nothing.
func serveBare(ctx context.Context) error {
	answer, err := io.ReadAll(os.Stdin)
	if err != nil {
		return err
	}
	gin.SetMode(gin.ReleaseMode)
	engine := gin.New()
	engine.GET("/api/v1/bots/:id", func(c *gin.Context) { c.Data(http.StatusOK, "application/json", answer) })
	engine.POST("/api/v1/bots", func(c *gin.Context) {
		var body struct {
			Name            string `json:"name"`
			Title           string `json:"title"`
			RoleDescription string `json:"role_description"`
		}
		if c.BindJSON(&body) == nil {
			c.Data(http.StatusCreated, "application/json", answer)
		}
	})
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	fmt.Printf("http://%s\n", listener.Addr())
	return engine.RunListener(listener)
}
