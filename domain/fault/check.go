package fault

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	// MaxLine bounds a name or a title, in characters.
	MaxLine = 200
	// MaxProse bounds a guide, a comment or an instruction, in bytes.
	MaxProse = 64 << 10

	maxURL    = 2 << 10
	maxFields = 50
)

// A Check gathers everything that is wrong with one input, so that a person can mend it in one go.
type Check struct{ fields []Field }

// Fail records a fault. The message completes a sentence that begins with the field's name.
func (c *Check) Fail(field, format string, args ...any) {
	if len(c.fields) < maxFields {
		c.fields = append(c.fields, Field{Field: field, Message: fmt.Sprintf(format, args...)})
	}
}

// Required checks that a value is not blank.
func (c *Check) Required(field, value string) bool {
	blank := strings.TrimSpace(value) == ""
	if blank {
		c.Fail(field, "is required")
	}
	return !blank
}

// Line checks a required name or title.
func (c *Check) Line(field, value string) {
	if c.Required(field, value) {
		c.OptionalLine(field, value)
	}
}

// OptionalLine checks a name or title that may be empty.
func (c *Check) OptionalLine(field, value string) {
	if n := utf8.RuneCountInString(value); n > MaxLine {
		c.Fail(field, "has %d characters; shorten it to %d", n, MaxLine)
	} else if strings.ContainsFunc(value, func(r rune) bool { return r != '\t' && unicode.IsControl(r) }) {
		c.Fail(field, "must be one line, with no control characters")
	}
}

// Prose checks a guide, a comment or an instruction, which may be empty.
func (c *Check) Prose(field, value string) { c.Size(field, len(value), MaxProse) }

// Size checks a length in bytes.
func (c *Check) Size(field string, size, limit int) {
	if size > limit {
		c.Fail(field, "has %d bytes; shorten it to %d KiB", size, limit>>10)
	}
}

// URL checks an address that Docket is to call.
func (c *Check) URL(field, value string) {
	switch u, err := url.Parse(value); {
	case len(value) > maxURL:
		c.Size(field, len(value), maxURL)
	case err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "":
		c.Fail(field, "must be an http:// or https:// address")
	case u.User != nil:
		c.Fail(field, "must not hold a user name or password, as the log would keep it for ever")
	}
}

// OneOf checks an enumeration.
func OneOf[T ~string](c *Check, field string, value T, allowed ...T) bool {
	if slices.Contains(allowed, value) {
		return true
	}
	names := make([]string, len(allowed))
	for i, a := range allowed {
		names[i] = string(a)
	}
	c.Fail(field, "must be one of: %s", strings.Join(names, ", "))
	return false
}

// Err returns the gathered faults as one error, or nil.
func (c *Check) Err() error {
	if len(c.fields) == 0 {
		return nil
	}
	detail := c.fields[0].Field + " " + c.fields[0].Message + "."
	if more := len(c.fields) - 1; more > 0 {
		detail += fmt.Sprintf(" See errors for %d more.", more)
	}
	return &Error{Kind: Invalid, Code: "invalid", Detail: detail, Fields: c.fields}
}
