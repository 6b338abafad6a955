//go:build live

// Package realmodel tests the interview and Goldie on a real model.
package realmodel

import (
	"os"
	"testing"

	"docket/tests/harness"
)

func TestMain(m *testing.M) { os.Exit(harness.Main(m)) }
