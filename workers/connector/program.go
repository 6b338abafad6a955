package connector

import (
	"errors"
	"os"
	"os/exec"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"maps"

	"docket/domain/secret"
)

// exitGrace is how long a program has to end after its input closes, and again after SIGTERM.
const exitGrace = 2 * time.Second

// A Program is an MCP server that the operator has named, spoken to over stdio.
type Program struct {
	Command []string `json:"command"`
	// Env is all of its environment but PATH and HOME. A value that is the name of a DOCKET_SECRET_* variable is
	// replaced by that variable.
	Env map[string]string `json:"env"`
	// Secrets adds to its environment, and gives each variable the name of a secret.
	Secrets map[string]string `json:"secrets"`
}

// secretNames returns the variables whose values are secrets, each with the name of its secret.
func (p Program) secretNames() map[string]string {
	names := map[string]string{}
	for variable, value := range p.Env {
		if secret.IsVariable(value) {
			names[variable] = value
		}
	}
	maps.Copy(names, p.Secrets)
	return names
}

func (s *session) overStdio(p Program) error {
	if len(p.Command) == 0 {
		return errors.New("its command is empty")
	}
	cmd := exec.Command(p.Command[0], p.Command[1:]...) //nolint:noctx // it outlives the request, and ends with the session
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + os.Getenv("HOME")}
	env := map[string]string{}
	maps.Copy(env, p.Env)
	for variable, name := range p.secretNames() {
		env[variable] = s.secrets[name]
	}
	for variable, value := range env {
		cmd.Env = append(cmd.Env, variable+"="+value)
	}
	s.stdio = true
	s.transport = &mcp.CommandTransport{Command: cmd, TerminateDuration: exitGrace}
	return nil
}
