// Demo starts Docket on a temporary folder, and fills its four areas through the API. It needs no model.
package main

import (
	"bufio"
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"docket/commands"
	"docket/transport/client"
	"docket/transport/session"
)

func main() {
	var (
		docket   = flag.String("docket", "bin/docket", "the binary")
		examples = flag.String("examples", "examples", "the folder of example files")
		listen   = flag.String("listen", "127.0.0.1:8471", "the address to serve on")
		asAgent  = flag.Bool("agent", false, "work one lane, as the demo's host asks")
		asCheck  = flag.Bool("check", false, "check a contract's references, as the demo's host asks")
	)
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	var err error
	switch {
	case *asAgent:
		err = act()
	case *asCheck:
		err = checkReferences()
	default:
		err = run(ctx, *docket, *examples, *listen)
	}
	if stopped := ctx.Err() != nil; err != nil && !stopped {
		fmt.Fprintln(os.Stderr, "demo:", err)
		os.Exit(1)
	}
	stop()
}

// A demo is one server, and the processes and the folder that end with it.
type demo struct {
	ctx              context.Context
	docket, examples string
	folder, url      string
	admin            *client.Client
	started          []*exec.Cmd
}

func run(ctx context.Context, docket, examples, listen string) (err error) {
	d := &demo{ctx: ctx, docket: docket, examples: examples}
	if d.folder, err = os.MkdirTemp("", "docket-demo-"); err != nil {
		return err
	}
	defer d.end()
	token := commands.NewToken()
	server := d.command([]string{"DOCKET_ADMIN_TOKEN=" + token}, "serve", "--listen", listen, "--data", filepath.Join(d.folder, "data"), "--log-level", "warn")
	printed, err := server.StdoutPipe()
	if err = errors.Join(err, server.Start()); err != nil {
		return err
	}
	d.started = append(d.started, server)
	lines := bufio.NewScanner(printed)
	if !lines.Scan() {
		return errors.New("the server did not start")
	}
	d.url = strings.TrimPrefix(lines.Text(), "Docket is listening on ")
	if d.admin, err = client.New(d.url, token); err != nil {
		return err
	}
	link, err := d.fill()
	if err != nil {
		return err
	}
	fmt.Printf("Open %s%s\n\nFor the command line: export DOCKET_URL=%[1]s DOCKET_TOKEN=%[3]s\nCtrl-C stops the demo, and removes all of it.\n", d.url, session.LinkPath(link), token)
	<-ctx.Done()
	return nil
}

// command keeps the user's own settings away, so that the demo can touch no real deployment.
func (d *demo) command(env []string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(context.WithoutCancel(d.ctx), d.docket, args...)
	cmd.Stderr = os.Stderr
	cmd.Env = append(slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "DOCKET_") }), env...)
	return cmd
}

func (d *demo) end() {
	for _, cmd := range slices.Backward(d.started) {
		if cmd.Process.Signal(syscall.SIGTERM) != nil {
			_ = cmd.Process.Kill() // it has gone, or this is Windows
		}
		_ = cmd.Wait()
	}
	_ = os.RemoveAll(d.folder)
}
