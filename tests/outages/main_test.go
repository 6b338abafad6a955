// Package outages tests that nodes outlast a database that crashes, goes silent or fails over.
package outages

import (
	"os"
	"testing"

	"docket/tests/harness"
)

func TestMain(m *testing.M) { os.Exit(harness.Main(m)) }
