package cli

import (
	"fmt"
	"slices"
	"strings"

	"docket/domain/folio"
	"docket/projections"
)

// diffOf spells out all that a proposal would apply. Nothing in it is cut short.
func diffOf(p projections.Entry) string {
	switch p.Change.Op {
	case folio.EditText, folio.Rename, folio.Remove:
		return wordDiff(p.Diff)
	case folio.EditFields:
		return fieldDiff(p.Diff, folio.FieldsOf(p.Change.Fields))
	default:
		return insertion(p.Change.Outline())
	}
}

// unmark breaks up what looks like a mark, or a proposal could pass its own words off as unchanged or deleted.
var unmark = strings.NewReplacer("[-]", `[\-\]`, "{+}", `{\+\}`, "[-", `[\-`, "-]", `-\]`, "{+", `{\+`, "+}", `+\}`)

func inserted(text string) string { return "{+" + unmark.Replace(text) + "+}" }

func wordDiff(parts []projections.DiffPart) string {
	var text strings.Builder
	for _, part := range parts {
		switch part.Op {
		case projections.Insert:
			text.WriteString(inserted(part.Text))
		case projections.Delete:
			text.WriteString("[-" + unmark.Replace(part.Text) + "-]")
		default:
			text.WriteString(unmark.Replace(part.Text))
		}
	}
	return text.String()
}

func fieldDiff(parts []projections.DiffPart, after []folio.Field) string {
	var (
		text  strings.Builder
		shown []string
	)
	t := newTable(&text, "CHANGE FIELD BEFORE AFTER")
	for _, part := range parts {
		t.add(row{part.Op, part.Field, string(part.Before), string(part.After)})
		if part.Op != projections.Delete {
			shown = append(shown, part.Field)
		}
	}
	t.print()
	order := each(after, func(field folio.Field) string { return field.Name })
	if !slices.Equal(shown, order) {
		fmt.Fprintf(&text, "The fields' new order: %q", order)
	}
	return strings.TrimSuffix(text.String(), "\n")
}

// insertion draws the outline itself, because the API's diff has the words but not the kinds or the nesting.
func insertion(outline folio.Outline) string {
	var lines []string
	outline.Walk(func(o *folio.Outline, depth int) {
		add := func(label, text string) {
			if text != "" {
				lines = append(lines, indent(depth+1)+label+": "+strings.ReplaceAll(inserted(text), "\n", "\n"+indent(depth+2)))
			}
		}
		lines = append(lines, indent(depth)+"new "+string(o.Kind))
		add("name", o.Name)
		add("guide", o.Guide)
		add("text", o.Text)
		for _, field := range folio.FieldsOf(o.Fields) {
			add(fmt.Sprintf("field %q", field.Name), string(field.Value))
		}
	})
	return strings.Join(lines, "\n")
}
