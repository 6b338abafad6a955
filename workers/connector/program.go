package connector

import (
	"errors"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"docket/domain/tool"
)

// exitGrace is how long a program has to end after its input closes, and again after SIGTERM.
const exitGrace = 2 * time.Second

// A Program is an MCP server that the operator has named, spoken to over stdio.
type Program struct {
	Command []string `json:"command"`
	// Env is all of its environment but PATH and HOME. A value that is the name of a DOCKET_SECRET_* variable is
	// replaced by that variable.
	Env map[string]string `json:"env"`
}

func (s *session) overStdio(p Program) (err error) {
	if len(p.Command) == 0 {
		return errors.New("its command is empty")
	}
	cmd := exec.Command(p.Command[0], p.Command[1:]...) //nolint:noctx // it outlives the request, and ends with the session
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + os.Getenv("HOME")}
	for name, value := range p.Env {
		if strings.HasPrefix(value, tool.SecretPrefix) {
			if value, err = s.secret(value); err != nil {
				return err
			}
		}
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	s.stdio = true
	s.transport = &mcp.CommandTransport{Command: cmd, TerminateDuration: exitGrace}
	return nil
}
