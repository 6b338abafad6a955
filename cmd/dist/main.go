// Dist builds Docket's archives and their checksums, for make dist. It runs in the repository's root.
package main

import (
	"cmp"
	"context"
	"crypto/sha256"
	"debug/buildinfo"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"
)

type release struct {
	out, version string
	trimPath     bool
}

func main() {
	var r release
	flag.StringVar(&r.out, "out", "dist", "the folder to write to")
	flag.StringVar(&r.version, "version", "", "the version; by default Go takes it from the repository")
	flag.BoolVar(&r.trimPath, "trimpath", true, "keep this machine's paths out of the binaries")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := r.make(ctx, flag.Args())
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "dist:", err)
		os.Exit(1)
	}
}

var (
	platformShape = regexp.MustCompile(`^\w+/\w+$`)
	versionShape  = regexp.MustCompile(`^[\w.+-]*$`)
)

func (r release) make(ctx context.Context, platforms []string) error {
	if len(platforms) == 0 {
		return errors.New("name at least one platform, such as linux/amd64")
	}
	for _, platform := range platforms {
		if !platformShape.MatchString(platform) {
			return fmt.Errorf("%q is not a platform: write them as in \"linux/amd64 darwin/arm64\"", platform)
		}
	}
	if !versionShape.MatchString(r.version) {
		return errors.New("a version has only letters, digits, and . + - _")
	}
	if err := os.MkdirAll(r.out, 0o755); err != nil {
		return err
	}
	var checksums strings.Builder
	for _, platform := range platforms {
		name, sum, err := r.pack(ctx, platform)
		if err != nil {
			return fmt.Errorf("%s: %w", platform, err)
		}
		fmt.Println(filepath.Join(r.out, name))
		fmt.Fprintf(&checksums, "%x  %s\n", sum, name)
	}
	return os.WriteFile(filepath.Join(r.out, "checksums.txt"), []byte(checksums.String()), 0o644)
}

// pack writes one platform's archive.
func (r release) pack(ctx context.Context, platform string) (name string, sum []byte, err error) {
	goos, goarch, _ := strings.Cut(platform, "/")
	program, extension, write := "docket", ".tar.gz", writeTar
	if goos == "windows" {
		program, extension, write = "docket.exe", ".zip", writeZip
	}
	scratch, err := os.MkdirTemp("", "docket-dist-")
	if err != nil {
		return "", nil, err
	}
	defer os.RemoveAll(scratch)
	binary := filepath.Join(scratch, program)
	if err := r.compile(ctx, goos, goarch, binary); err != nil {
		return "", nil, err
	}
	stamped, committed, err := readStamp(binary)
	if err != nil {
		return "", nil, err
	}
	folder := strings.Join([]string{"docket", cmp.Or(r.version, stamped), goos, goarch}, "_")
	entries, err := contents(folder, binary)
	if err != nil {
		return "", nil, err
	}

	file, err := os.Create(filepath.Join(r.out, folder+extension))
	if err != nil {
		return "", nil, err
	}
	hash := sha256.New()
	err = errors.Join(write(io.MultiWriter(file, hash), entries, committed), file.Close())
	return folder + extension, hash.Sum(nil), err
}

func (r release) compile(ctx context.Context, goos, goarch, binary string) error {
	build := exec.CommandContext(ctx, "go", "build", "-buildvcs=auto", "-trimpath="+strconv.FormatBool(r.trimPath),
		"-ldflags=-s -w -X docket/platform/version.number="+r.version, "-o", binary, "./cmd/docket")
	build.Env, build.Stderr = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+goos, "GOARCH="+goarch), os.Stderr
	return build.Run()
}

// readStamp returns the version that Go gave a binary, and its commit's time. Files are dated by that, so that one commit always gives the same archive.
func readStamp(binary string) (version string, committed time.Time, err error) {
	info, err := buildinfo.ReadFile(binary)
	if err != nil {
		return "", committed, err
	}
	committed = time.Now()
	for _, setting := range info.Settings {
		if setting.Key == "vcs.time" {
			committed, err = time.Parse(time.RFC3339, setting.Value)
		}
	}
	return strings.Trim(info.Main.Version, "()"), committed, err
}
