package lane

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"path"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"docket/domain/fault"
	"docket/domain/input"
	"docket/domain/roster"
)

const (
	receiptSchema = "guild.handoff_receipt.v1"
	handoffSchema = "guild.handoff.v2"

	// MaxReport bounds a receipt or a review, in bytes.
	MaxReport  = 128 << 10
	maxSummary = 600 // characters
)

// A Status is what a specialist says of its lane.
type Status string

// The statuses.
const (
	OK       Status = "ok"
	Escalate Status = "escalate"
	Blocked  Status = "blocked"
)

// A Handoff is the block of JSON in a receipt.
type Handoff struct {
	Schema         string         `json:"schema_version" example:"guild.handoff.v2"`
	Task           TaskID         `json:"task_id"`
	Tier           roster.Tier    `json:"tier"`
	Status         Status         `json:"status" enum:"ok,escalate,blocked"`
	Summary        string         `json:"summary"`
	Artifacts      []string       `json:"artifacts"`
	Issues         []string       `json:"issues,omitempty"`
	EscalateReason string         `json:"escalate_reason,omitempty"`
	Learnings      []string       `json:"learnings,omitempty"`
	Notes          string         `json:"notes,omitempty"`
	InjectionClean jsontext.Value `json:"injection_clean,omitzero"`
}

// A Receipt is a lane's result, found valid.
type Receipt struct {
	Handoff
	Hash     string `json:"hash" doc:"Of the Markdown. A review is pinned to it."`
	Markdown string `json:"markdown,omitempty"`
}

// ParseReceipt reads the receipt of a lane that ran at a tier. Its error says exactly what to mend.
func ParseReceipt(file []byte, task TaskID, tier roster.Tier) (Receipt, error) {
	r, err := parseReceipt(file, task, tier)
	return r, invalidAs("receipt", err)
}

// exampleSummary is in the brief's form of a receipt, which an agent that only repeats its prompt would hand over.
const exampleSummary = "The result, in 600 characters at most."

// opening finds the front matter. What an agent says before it is no part of the receipt.
var opening = regexp.MustCompile(`(?m)^---[ \t]*\n(?:(?:[^-\n].*|-[^-\n].*)?\n)*?["']?(?:schema_version|task_id)["']?[ \t]*:`)

func parseReceipt(file []byte, task TaskID, tier roster.Tier) (r Receipt, err error) {
	text, err := reportText(file)
	if err != nil {
		return r, err
	}
	if at := opening.FindStringIndex(text); at != nil {
		r.Markdown = text[at[0]:]
	}
	r.Hash = fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(r.Markdown)))

	var (
		c     fault.Check
		front struct {
			Schema string `json:"schema_version"`
			Task   TaskID `json:"task_id"`
		}
	)
	if yaml, _, found := input.FrontMatter(r.Markdown); !found {
		c.Fail("front matter", "is missing; begin with schema_version and task_id between two lines of ---")
	} else if err := input.OpenYAML(yaml, &front); err != nil {
		c.Fail("front matter", "cannot be read: %v", strings.TrimSuffix(err.Error(), "."))
	} else {
		expect(&c, "front matter's schema_version", front.Schema, receiptSchema)
		expect(&c, "front matter's task_id", front.Task, task)
	}
	if readBlock(&c, cmp.Or(r.Markdown, text), handoffSchema, &r.Handoff) {
		r.check(&c, task, tier)
	}
	return r, c.Err()
}

func (h *Handoff) check(c *fault.Check, task TaskID, tier roster.Tier) {
	if h.Status == "done" { // the format's own tools write either
		h.Status = OK
	}
	expect(c, "schema_version", h.Schema, handoffSchema)
	expect(c, "task_id", h.Task, task)
	expect(c, "tier", h.Tier, tier)
	if fault.OneOf(c, "status", h.Status, OK, Escalate, Blocked) && h.Status == Escalate {
		c.Required("escalate_reason", h.EscalateReason)
	}
	if n := utf8.RuneCountInString(h.Summary); c.Required("summary", h.Summary) && n > maxSummary {
		c.Fail("summary", "has %d characters, and the cap is %d; shorten it", n, maxSummary)
	} else if h.Summary == exampleSummary {
		c.Fail("summary", "is the example's; say what came of your own work")
	}
	if h.Artifacts == nil {
		c.Fail("artifacts", "is required; give [] for none")
	}
	for i, artifact := range h.Artifacts {
		if _, inside := ArtifactPath(artifact); !inside {
			c.Fail(fmt.Sprintf("artifacts[%d]", i), "is %.200q, which is not a relative path inside the work folder", artifact)
		}
	}
}

var (
	lineRange = regexp.MustCompile(`:\d+(-\d+)?$`)
	rooted    = regexp.MustCompile(`^(/|~|\.\.(/|$)|[A-Za-z]:|[A-Za-z][\w+.-]*:/)`)
)

// ArtifactPath returns the file that an artifact names, less any range of lines, and whether it is inside the
// work folder on every system. Only the host can tell whether a link leads out again.
func ArtifactPath(artifact string) (file string, inside bool) {
	file = strings.ReplaceAll(lineRange.ReplaceAllString(strings.TrimSpace(artifact), ""), `\`, "/")
	return path.Clean(file), file != "" && !rooted.MatchString(path.Clean(file)) && !strings.ContainsFunc(file, unicode.IsControl)
}

func expect[T ~string](c *fault.Check, field string, got, want T) {
	if got != want {
		c.Fail(field, "is %.100q, and must be %q", got, want)
	}
}

// storedSize counts a control character as the six bytes that it takes in the log. No other takes more than twice its own.
func storedSize(text string) int {
	size := len(text)
	for _, b := range []byte(text) {
		if b < ' ' && b != '\n' && b != '\r' && b != '\t' {
			size += len(`\u0000`) - 1
		}
	}
	return size
}

func reportText(file []byte) (string, error) {
	var c fault.Check
	if c.Size("file", storedSize(string(file)), MaxReport); c.Err() != nil {
		return "", c.Err()
	}
	text, err := input.Text(file)
	if err == nil && strings.TrimSpace(text) == "" {
		return "", fault.InField("file", "is empty")
	}
	return text, err
}

// readBlock reads the JSON of the one fenced block that has a tag.
func readBlock(c *fault.Check, text, tag string, into any) bool {
	var (
		blocks []string
		fence  string
		start  int
		offset int
	)
	for line := range strings.Lines(text) {
		mark := strings.TrimSpace(line)
		info := strings.TrimLeft(mark, "`~")
		if length := len(mark) - len(info); fence != "" && info == "" && strings.HasPrefix(mark, fence) {
			blocks, fence = append(blocks, text[start:offset]), ""
		} else if fence == "" && length >= 3 && strings.EqualFold(strings.TrimSpace(info), tag) {
			fence, start = mark[:length], offset+len(line)
		}
		offset += len(line)
	}
	field := "the " + tag + " block"
	switch {
	case fence != "":
		c.Fail(field, "is not closed; end it with a line of %s", fence)
	case len(blocks) == 0:
		c.Fail(field, "is missing; open it with a line of ```%s", tag)
	case len(blocks) > 1:
		c.Fail(field, "is given %d times; keep one", len(blocks))
	default:
		err := input.JSON([]byte(blocks[0]), into)
		if err != nil {
			c.Fail(field, "cannot be read: %v", strings.TrimSuffix(err.Error(), "."))
		}
		return err == nil
	}
	return false
}

// invalidAs words every fault of a report in its detail, as that is all that the agent who mends it is told.
func invalidAs(what string, err error) error {
	f, ok := errors.AsType[*fault.Error](err)
	if !ok {
		return err
	}
	var faults []string
	for _, field := range f.Fields {
		faults = append(faults, field.Field+" "+field.Message)
	}
	invalid := fault.New(fault.Invalid, what+"_invalid", "The %s is not valid: %s.", what, cmp.Or(strings.Join(faults, "; "), f.Detail))
	invalid.Fields = f.Fields
	return invalid
}
