// Package keptlogs tests that the logs of earlier releases still open, and records new ones.
package keptlogs

import (
	"os"
	"testing"

	"docket/tests/harness"
)

func TestMain(m *testing.M) { os.Exit(harness.Main(m)) }
