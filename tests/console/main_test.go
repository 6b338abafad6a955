// Package console tests the console in Chromium.
package console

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
