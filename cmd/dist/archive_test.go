package main

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
	"time"
)

// The tar is unpacked and used in tests/peers, which builds nothing for Windows.
func TestTheZipHoldsTheBinaryAndTheManualAndNoSource(t *testing.T) {
	t.Chdir("../..")
	binary := filepath.Join(t.TempDir(), "docket.exe")
	if err := os.WriteFile(binary, []byte("a program"), 0o600); err != nil {
		t.Fatal(err)
	}
	var packed bytes.Buffer
	entries, err := contents("docket_v1", binary)
	if err == nil {
		err = writeZip(&packed, entries, time.Now())
	}
	if err != nil {
		t.Fatal(err)
	}
	archive, err := zip.NewReader(bytes.NewReader(packed.Bytes()), int64(packed.Len()))
	if err != nil {
		t.Fatal(err)
	}
	if program, err := fs.ReadFile(archive, "docket_v1/bin/docket.exe"); string(program) != "a program" {
		t.Errorf("the binary is %q: %v", program, err)
	}
	for name, want := range map[string]bool{"README.md": true, "CHANGELOG.md": true, "CONTRIBUTING.md": true, "docs/installing.md": true, "examples/package/agents.yaml": true, "examples/demo": false} {
		if _, err := fs.Stat(archive, "docket_v1/"+name); (err == nil) != want {
			t.Errorf("%s: present should be %t: %v", name, want, err)
		}
	}
}
