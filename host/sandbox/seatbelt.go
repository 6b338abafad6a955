package sandbox

import (
	_ "embed" // for seatbelt.sb
	"fmt"
	"strings"
)

//go:embed seatbelt.sb
var seatbeltBase string

// seatbelt returns the arguments with which macOS's sandbox-exec enforces the rules. Paths are passed as parameters, so
// that none can be read as part of the profile.
func (r rules) seatbelt() (args []string) {
	var profile strings.Builder
	profile.WriteString(seatbeltBase)
	allow := func(paths []string, rule string) {
		for _, path := range paths {
			name := fmt.Sprint("P", len(args))
			args = append(args, "-D"+name+"="+path)
			profile.WriteString(strings.ReplaceAll(rule, "PATH", `(param "`+name+`")`) + "\n")
		}
	}
	allow(r.List, "(allow file-read-data (literal PATH))")
	allow(r.Read, "(allow file-read* file-map-executable (subpath PATH))")
	allow(r.Write, "(allow file-read* file-map-executable file-write* (subpath PATH))\n"+
		"(allow network-bind network-inbound (local unix-socket (subpath PATH)))\n(allow network-outbound (remote unix-socket (subpath PATH)))")
	if r.UnixSockets {
		profile.WriteString("(allow network-outbound (remote unix-socket))\n")
	}
	return append(args, "-p", profile.String(), "--")
}
