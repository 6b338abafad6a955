// Package tools tests connectors, tool calls, approvals and Docket's MCP server.
package tools

import (
	"os"
	"testing"

	"docket/tests/harness"
)

func TestMain(m *testing.M) { os.Exit(harness.Main(m)) }
