//go:build torture

// Package torture tests that nothing is lost or doubled while processes are killed under mixed work.
package torture

import (
	"os"
	"testing"

	"docket/tests/harness"
)

func TestMain(m *testing.M) { os.Exit(harness.Main(m)) }
