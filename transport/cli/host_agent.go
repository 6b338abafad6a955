package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"docket/commands"
	"docket/domain/access"
	"docket/domain/input"
	"docket/domain/lane"
	"docket/host"
	"docket/host/memory"
	"docket/host/sandbox"
	"docket/host/wrapper"
	"docket/transport/api"
	"docket/transport/client"
)

const (
	maxQuestion = 1 << 20
	// exitDenied is the status on which agents' hooks block a call. Some take any other failure as leave to go on.
	exitDenied = 2
)

var (
	hostConfigFlag = flag{name: "config", help: "the host's YAML `FILE`"}
	hostWorkFlag   = flag{name: "work", help: "the repository, or the plain `DIR`, in which agents work (default the file's, or the current one)"}
	hostKindFlag   = flag{name: "kind", help: "the agent: claude, codex, opencode or command (default the file's)"}
	hostPaneFlag   = flag{name: "pane", help: "take orders from a host's `SOCKET`, and not from stdin"}
)

// addHostAgent makes `docket host` run a host, and adds the commands that work on the host's own machine.
func addHostAgent(noun *cobra.Command) {
	// These are offline only in that they find their own token.
	flags := []flag{hostConfigFlag, hostWorkFlag, hostKindFlag}
	run := command{name: noun.Name(), flags: flags, offline: true, run: runHost}.build()
	declareAll(noun, flags)
	noun.RunE = run.RunE

	exec := command{name: "exec", summary: "Be the run wrapper of a host", flags: []flag{hostPaneFlag}, offline: true, run: wrap}.build()
	exec.Hidden = true
	noun.AddCommand(
		exec,
		&cobra.Command{Use: "confine", Short: "Become a program, inside the sandbox", Hidden: true, DisableFlagParsing: true,
			RunE: func(_ *cobra.Command, args []string) error { return sandbox.Enter(args) }},
		command{name: "install", summary: "Put Docket's skill and commands for the agent program in the work folder", flags: flags, offline: true, run: installForAgent}.build(),
		command{name: "verify", summary: "Run a probe lane on this machine, and send its receipt", flags: flags, offline: true, run: verifyHost}.build(),
		command{name: "ask", summary: "From inside a lane, ask leave for the call on stdin; exit 0 allows and 2 denies", offline: true, run: askLeave}.build(),
		command{name: "memory", summary: "Serve a job's receipts and notes over MCP, on stdio", args: []arg{{name: "DIR"}}, offline: true,
			run: func(c *call) error { return memory.Serve(c.ctx, c.args[0]) }}.build(),
	)
}

func runHost(c *call) error {
	return c.asHost(func(h *host.Host, id lane.HostID) error {
		fmt.Fprintf(c.out, "Host %s is taking lanes on the %s rung.\n", safeLine(string(id)), h.Rung())
		if err := c.out.Flush(); err != nil {
			return err
		}
		return h.Run(c.ctx)
	})
}

func verifyHost(c *call) error {
	return c.asHost(func(h *host.Host, id lane.HostID) error {
		if err := h.Verify(c.ctx); err != nil {
			return err
		}
		c.printLine(fmt.Sprintf("Host %s is verified on the %s rung.", id, h.Rung()))
		return nil
	})
}

func installForAgent(c *call) error {
	config, err := c.hostConfig()
	if err == nil {
		err = host.Install(config)
	}
	if err == nil {
		c.printLine("The skill and the commands are in the work folder.")
	}
	return err
}

func (c *call) hostConfig() (config host.Config, err error) {
	if file := c.text(hostConfigFlag); file != "" {
		config, err = host.ReadConfig(file)
	}
	config.Work, config.Agent.Kind = cmp.Or(c.text(hostWorkFlag), config.Work), cmp.Or(lane.Kind(c.text(hostKindFlag)), config.Agent.Kind)
	return config, err
}

// asHost probes this machine and joins the server, before it acts.
func (c *call) asHost(act func(*host.Host, lane.HostID) error) error {
	config, err := c.hostConfig()
	if err != nil {
		return err
	}
	log := slog.New(slog.NewTextHandler(c.cmd.ErrOrStderr(), nil))
	h, err := host.Probe(c.ctx, config, log)
	if err != nil {
		return err
	}
	defer h.Close()
	id, err := c.signInHost(h)
	if err != nil {
		return err
	}
	if err := h.Join(c.ctx, c.api, id); err != nil {
		return err
	}
	return act(h, id)
}

// signInHost leaves the call with a host's token: the one given, or else the one kept, or else a new host's.
func (c *call) signInHost(h *host.Host) (lane.HostID, error) {
	notGiven := c.connect()
	if notGiven == nil {
		if me, err := c.me(); err != nil || me.Kind == access.KindHost {
			return lane.HostID(me.ID), err
		}
	} else if !errors.Is(notGiven, errNoToken) {
		return "", notGiven
	}
	address := strings.TrimRight(c.address(), "/")
	file, err := h.TokenFile(address)
	if err != nil {
		return "", err
	}
	token, err := file.Read()
	if err != nil {
		return "", err
	}
	if token == "" {
		if notGiven != nil {
			return "", notGiven
		}
		if token, err = c.registerHost(h.Name(), file); err != nil {
			return "", err
		}
	}
	if c.api, err = client.New(address, token); err != nil {
		return "", err
	}
	me, err := c.me()
	if refusal, ok := errors.AsType[*client.Refusal](err); ok && refusal.Status == http.StatusUnauthorized {
		return "", fmt.Errorf("the server no longer takes the token in %s; remove that file to register as a new host", file)
	}
	return lane.HostID(me.ID), err
}

func (c *call) registerHost(name string, file host.TokenFile) (token string, err error) {
	created, err := client.Call[commands.Answer](c.ctx, c.api, client.Request{Method: http.MethodPost, Route: "/hosts", Body: api.NewHost{Name: name}})
	if err == nil {
		err = file.Write(created.Token)
	}
	if err == nil {
		c.note("Registered as %s. Its token is in %s, so it needs yours no longer.", name, file)
	}
	return created.Token, err
}

func wrap(c *call) error {
	if socket := c.text(hostPaneFlag); socket != "" {
		return wrapper.ServePane(c.ctx, socket, c.cmd.OutOrStdout())
	}
	return wrapper.ServeStdio(c.ctx)
}

func askLeave(c *call) error {
	var question lane.Question
	text, err := io.ReadAll(io.LimitReader(c.cmd.InOrStdin(), maxQuestion))
	if err == nil {
		err = input.OpenJSON(text, &question)
	}
	var verdict wrapper.Verdict
	switch socket := os.Getenv(wrapper.AskVariable); {
	case err != nil || question.Tool == "":
		verdict.Reason = `The question cannot be read. Give {"tool": NAME, "input": JSON} on stdin, in 1 MiB at most.`
	case socket == "":
		verdict.Reason = "There is no lane to ask through: " + wrapper.AskVariable + " is not set."
	default:
		verdict = wrapper.Ask(c.ctx, socket, question)
	}
	if !verdict.Allow {
		c.note("%s", verdict.Reason)
		os.Exit(exitDenied)
	}
	return nil
}
