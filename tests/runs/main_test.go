// Package runs tests conversations and runs, on every kind of model.
package runs

import (
	"os"
	"testing"

	"docket/tests/harness"
)

func TestMain(m *testing.M) { os.Exit(harness.Main(m)) }
