//go:build peers

// Package peers uses the built binary from other people's programs, which take too long to install for every test run.
package peers

import (
	"os"
	"testing"

	"docket/tests/harness"
)

func TestMain(m *testing.M) { os.Exit(harness.Main(m)) }
