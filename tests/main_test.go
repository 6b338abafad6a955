// Package tests uses the built binary from outside.
package tests

import (
	"os"
	"testing"

	"docket/tests/browser"
	"docket/tests/harness"
)

func TestMain(m *testing.M) {
	code := harness.Main(m)
	browser.Close()
	os.Exit(code)
}
