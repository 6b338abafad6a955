package main

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"sync"

	"github.com/gin-gonic/gin"
	"github.com/gorilla/websocket"
)

// startBare starts the baseline, which authenticates nobody, stores nothing, and has one answer, already encoded.
func startBare(ctx context.Context, answer string) (server, error) {
	self, err := os.Executable()
	if err != nil {
		return server{}, err
	}
	cmd := exec.CommandContext(ctx, self, "-bare")
	cmd.Stdin = strings.NewReader(answer)
	return launch(cmd, "")
}

// serveBare is gin with no middleware. It decodes a new coworker, and sends its answer to any websockets too.
func serveBare(ctx context.Context) error {
	answer, err := io.ReadAll(os.Stdin)
	if err != nil {
		return err
	}
	var sockets broadcast
	gin.SetMode(gin.ReleaseMode)
	engine := gin.New()
	query := func(c *gin.Context) { c.Data(http.StatusOK, "application/json", answer) }
	engine.GET("/api/v1/bots/:id", query)
	engine.GET("/api/v1/board", query)
	engine.GET("/api/v1/live", sockets.serve)
	engine.POST("/api/v1/bots", func(c *gin.Context) {
		var body struct {
			Name            string `json:"name"`
			Title           string `json:"title"`
			RoleDescription string `json:"role_description"`
		}
		if c.BindJSON(&body) == nil {
			sockets.send(answer)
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

// A broadcast is gorilla at its plainest: a queue for each socket, and each frame prepared once for all.
type broadcast struct {
	mu     sync.RWMutex
	queues []chan *websocket.PreparedMessage
}

func (b *broadcast) serve(c *gin.Context) {
	conn, err := new(websocket.Upgrader).Upgrade(c.Writer, c.Request, nil)
	if err != nil {
		return
	}
	defer conn.Close()
	queue := make(chan *websocket.PreparedMessage, fanOutEvents)
	b.mu.Lock()
	b.queues = append(b.queues, queue)
	b.mu.Unlock()
	for err := conn.WriteMessage(websocket.TextMessage, []byte(`{"type":"ready"}`)); err == nil; {
		err = conn.WritePreparedMessage(<-queue)
	}
}

func (b *broadcast) send(frame []byte) {
	b.mu.RLock()
	defer b.mu.RUnlock()
	if len(b.queues) == 0 {
		return
	}
	prepared, _ := websocket.NewPreparedMessage(websocket.TextMessage, frame) // it fails only on a control frame
	for _, queue := range b.queues {
		queue <- prepared
	}
}
