package roster

import (
	"regexp"
	"strconv"
	"strings"

	"docket/domain/fault"
	"docket/domain/input"
)

type skillHead struct {
	Name        string `json:"name"`
	Description string `json:"description"`
}

// ParseSkill reads a SKILL.md.
func ParseSkill(file []byte) (SkillText, error) {
	text, err := input.Text(file)
	if err != nil {
		return SkillText{}, err
	}
	front, body, found := input.FrontMatter(text)
	if !found {
		return SkillText{}, fault.InField("file", "must begin with name and description between two --- lines")
	}
	var head skillHead
	if err := input.OpenYAML(front, &head); err != nil && input.OpenYAML(quoteProse(front), &head) != nil {
		return SkillText{}, err
	}
	return SkillText{Name: strings.TrimSpace(head.Name), Description: strings.TrimSpace(head.Description), Instructions: strings.TrimSpace(body)}, nil
}

// frontEntry matches a key at the margin, and its value with the indented lines that carry it on.
var frontEntry = regexp.MustCompile(`(?m)^([\w-]+):((?:[ \t].*)?(?:\n+[ \t].*)*)$`)

// quoted matches a value that was meant as YAML, so that a fault in it is a fault.
var quoted = regexp.MustCompile(`^\s*"(?:[^"\\]|\\.)*"\s*$`)

// quoteProse mends front matter that was typed as prose, as many published skills' is: "description: Use when: a
// contract renews" is not YAML. Each value that cannot be read by itself becomes the text that it plainly is.
func quoteProse(front string) string {
	return frontEntry.ReplaceAllStringFunc(front, func(entry string) string {
		key, value, _ := strings.Cut(entry, ":")
		if quoted.MatchString(value) || input.OpenYAML(entry, new(skillHead)) == nil {
			return entry
		}
		return key + ": " + strconv.Quote(strings.Join(strings.Fields(value), " "))
	})
}
