// Package word tests negotiating in Word through the built binary and, with the tag judges, with other people's programs.
package word

import (
	"os"
	"testing"

	"docket/tests/harness"
	"docket/tests/wordtest"
)

func TestMain(m *testing.M) { os.Exit(harness.Main(m)) }

type obj = harness.Obj

func docx(file []byte) harness.File {
	return harness.File{Type: wordtest.MediaType, Content: string(file)}
}
