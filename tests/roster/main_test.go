// Package roster tests coworkers, their skills and packages, and the interview that makes one.
package roster

import (
	"os"
	"testing"

	"docket/tests/harness"
)

func TestMain(m *testing.M) { os.Exit(harness.Main(m)) }
