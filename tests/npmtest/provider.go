package npmtest

import (
	"bufio"
	_ "embed" // for provider.mjs
	"fmt"
	"os/exec"
	"testing"

	"docket/tests/pgtest"
)

//go:embed provider.mjs
var provider string

// OpenIDProvider runs oidc-provider until the test ends. It answers once it has been told where its client is.
func OpenIDProvider(t testing.TB) (issuer string, admit func(redirectURI string)) {
	t.Helper()
	node := exec.CommandContext(t.Context(), Node(t), "--input-type=module", "--eval", provider)
	node.Dir, node.SysProcAttr = Dir(t), pgtest.DieWithParent()
	stdin, _ := node.StdinPipe()
	stdout, _ := node.StdoutPipe()
	if err := node.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = node.Wait() })
	lines := bufio.NewScanner(stdout)
	if !lines.Scan() {
		t.Fatal("oidc-provider did not start")
	}
	return lines.Text(), func(redirectURI string) {
		fmt.Fprintln(stdin, redirectURI)
		for lines.Text() != "ready" {
			if !lines.Scan() {
				t.Fatal("oidc-provider did not take its client")
			}
		}
	}
}
