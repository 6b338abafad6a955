//go:build peers

package peers

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"docket/tests/harness"
	"docket/tests/pgtest"
)

const thisPlatform = runtime.GOOS + "/" + runtime.GOARCH

func TestDocketInstallsFromItsArchive(t *testing.T) {
	downloads := t.TempDir()
	// With -trimpath, every dependency would be compiled again.
	installStep(t, harness.Root(), "make", "dist", "PLATFORMS="+thisPlatform, "VERSION=v9.8.7", "DIST="+downloads, "TRIMPATH=false")

	name := "docket_v9.8.7_" + runtime.GOOS + "_" + runtime.GOARCH
	if checked := installStep(t, downloads, "sha256sum", "--strict", "-c", "checksums.txt"); checked != name+".tar.gz: OK" {
		t.Fatalf("sha256sum said %q", checked)
	}
	installStep(t, downloads, "tar", "-xzf", name+".tar.gz")
	folder := filepath.Join(downloads, name)
	if harness.Read(t, filepath.Join(folder, "docs", "installing.md")) != harness.Read(t, harness.Root("docs", "installing.md")) {
		t.Error("the archive's docs are not the repository's")
	}
	useInstalled(t, folder, "docket    v9.8.7\n")
}

// The clone has what is committed, so this also finds a file that the build needs and git ignores.
func TestDocketInstallsFromAClone(t *testing.T) {
	if _, err := os.Stat(harness.Root(".git")); err != nil {
		pgtest.Lacking(t, "the source is not a git repository")
	}
	folder := t.TempDir()
	installStep(t, folder, "git", "clone", "--quiet", "--depth", "1", "file://"+harness.Root(), ".")
	// -buildvcs=auto is Go's default, which a machine's GOFLAGS may have changed. The other flags only save time.
	installStep(t, folder, "env", "GOBIN="+filepath.Join(folder, "bin"), "go", "install", "-buildvcs=auto", "-gcflags=docket/...=-N -l -dwarf=false", "-ldflags=-w", "./cmd/docket")
	useInstalled(t, folder, "docket    v", "commit    "+installStep(t, harness.Root(), "git", "rev-parse", "HEAD")+"\n")
}

// useInstalled does what a newcomer would, with nothing but what is in the folder.
func useInstalled(t *testing.T, folder string, build ...string) {
	harness.UseBinary(t, filepath.Join(folder, "bin", "docket"))
	told := installStep(t, folder, harness.Binary, "version")
	for _, want := range append(build, runtime.Version(), thisPlatform) {
		if !strings.Contains(told, want) {
			t.Errorf("the version lacks %q:\n%s", want, told)
		}
	}
	installStep(t, folder, harness.Binary, "doctor", "--listen", "127.0.0.1:0")
	harness.WalkThrough(t, &harness.Deployment{Backend: "sqlite", Data: filepath.Join(folder, "data")}, folder)
}

// installStep runs a program in a folder, and returns what it printed.
func installStep(t *testing.T, folder, program string, args ...string) string {
	t.Helper()
	if _, err := exec.LookPath(program); err != nil && !filepath.IsAbs(program) {
		pgtest.Lacking(t, program+" is not installed")
	}
	var complaints strings.Builder
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir, cmd.Env, cmd.Stderr = folder, append(harness.CleanEnv(), "CGO_ENABLED=0", "LC_ALL=C", "DOCKET_URL=http://127.0.0.1:0"), &complaints
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", cmd, err, out, &complaints)
	}
	return strings.TrimSpace(string(out))
}
