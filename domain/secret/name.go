// Package secret holds the rules of secrets: what they are called, where each may be sent, and how their values are
// struck from a text. No value is ever in an event.
package secret

import (
	"regexp"
	"strings"

	"docket/domain/fault"
)

// VariablePrefix begins the name of every variable that Docket may send a secret from.
const VariablePrefix = "DOCKET_SECRET_"

// NameRule completes a sentence about a field that should name a secret. It does not quote the field, which may hold the secret itself.
const NameRule = "must be the name of a stored secret or of a " + VariablePrefix + "* variable on the server, and never the secret itself"

var (
	variableName = regexp.MustCompile(`^` + VariablePrefix + `\w{1,100}$`)
	storedName   = regexp.MustCompile(`^[A-Za-z0-9][\w.-]{0,79}$`)
)

// IsName reports whether a name can be a secret's, stored or not.
func IsName(name string) bool { return variableName.MatchString(name) || storedName.MatchString(name) }

// IsVariable reports whether the server's environment may be asked for a name.
func IsVariable(name string) bool { return strings.HasPrefix(name, VariablePrefix) }

// CheckName checks a field that names a secret, unless it is empty.
func CheckName(c *fault.Check, field, name string) {
	if name != "" && !IsName(name) {
		c.Fail(field, NameRule)
	}
}
