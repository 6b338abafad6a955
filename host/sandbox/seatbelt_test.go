package sandbox

import (
	"slices"
	"strings"
	"testing"
)

func TestTheSeatbeltProfileDeniesByDefaultAndQuotesNoPath(t *testing.T) {
	const odd = `/Users/a "b") (allow default`
	args := rules{List: []string{"/opt"}, Read: []string{"/usr"}, Write: []string{odd}}.seatbelt()
	profile := args[4]
	if want := []string{"-DP0=/opt", "-DP1=/usr", "-DP2=" + odd, "-p", profile, "--"}; !slices.Equal(args, want) {
		t.Fatalf("the arguments are %q", args)
	}
	if !strings.HasPrefix(profile, "(version 1)\n(deny default)\n") || strings.Count(profile, "(") != strings.Count(profile, ")") {
		t.Errorf("the profile is\n%s", profile)
	}
	for rule := range strings.Lines(profile) {
		if opens := strings.Contains(rule, "file-write*") || strings.Contains(rule, "unix-socket") && !strings.Contains(rule, "mDNSResponder"); opens != strings.Contains(rule, `(subpath (param "P2"))`) {
			t.Errorf("only the writable path may be written or connected to: %s", rule)
		}
	}
}
