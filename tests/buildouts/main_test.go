// Package buildouts tests buildouts, their builds and the gate.
package buildouts

import (
	"os"
	"testing"

	"docket/tests/harness"
)

func TestMain(m *testing.M) { os.Exit(harness.Main(m)) }
