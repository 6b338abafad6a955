// Package webhooks tests the delivery of webhooks.
package webhooks

import (
	"os"
	"testing"

	"docket/tests/harness"
)

func TestMain(m *testing.M) { os.Exit(harness.Main(m)) }
