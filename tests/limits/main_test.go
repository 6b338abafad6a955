// Package limits tests the stated limits, and the server's use of memory and goroutines.
package limits

import (
	"os"
	"testing"

	"docket/tests/harness"
)

func TestMain(m *testing.M) { os.Exit(harness.Main(m)) }
