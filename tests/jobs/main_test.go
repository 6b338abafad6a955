// Package jobs tests jobs and their lanes, with the test playing the host.
package jobs

import (
	"os"
	"testing"

	"docket/tests/harness"
)

func TestMain(m *testing.M) { os.Exit(harness.Main(m)) }
