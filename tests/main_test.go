// Package tests uses the built binary from outside.
package tests

import (
	"os"
	"testing"

	"docket/tests/harness"
)

func TestMain(m *testing.M) { os.Exit(harness.Main(m)) }
