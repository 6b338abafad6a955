// Package people tests roles, handovers and archiving.
package people

import (
	"os"
	"testing"

	"docket/tests/harness"
)

func TestMain(m *testing.M) { os.Exit(harness.Main(m)) }
