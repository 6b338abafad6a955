// Package server tests starting a server, its settings, the doctor and the README's walk-through.
package server

import (
	"os"
	"testing"

	"docket/tests/harness"
)

func TestMain(m *testing.M) { os.Exit(harness.Main(m)) }
