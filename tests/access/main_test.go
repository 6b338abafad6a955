// Package access tests who may call each route, what it accepts, and what it lets them see.
package access

import (
	"os"
	"testing"

	"docket/tests/harness"
)

func TestMain(m *testing.M) { os.Exit(harness.Main(m)) }
