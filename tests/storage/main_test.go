// Package storage tests the log and the read models under crashes, damage and loss.
package storage

import (
	"os"
	"testing"

	"docket/tests/harness"
)

func TestMain(m *testing.M) { os.Exit(harness.Main(m)) }
