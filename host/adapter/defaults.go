package adapter

import (
	"bytes"
	"embed"
	"errors"
	"fmt"
	"strings"
	"text/template"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"docket/domain/lane"
)

// usualSurfaces are the fidelities of an agent CLI that Docket starts and reads from outside.
var usualSurfaces = map[lane.Concern]lane.Fidelity{
	lane.Capabilities: lane.Wrapped, lane.Bootstrap: lane.Wrapped, lane.Preflight: lane.Emulated,
	lane.Dispatch: lane.Primitive, lane.Collect: lane.Wrapped, lane.CommandSurface: lane.Primitive,
	lane.Package: lane.Primitive, lane.Permissions: lane.Primitive, lane.ModelParams: lane.Primitive,
	lane.Memory: lane.Primitive, lane.Wrapper: lane.Wrapped,
}

// defaults are what a program gets unless it has something better.
type defaults struct{ settings Settings }

func (defaults) Collect(_ Launch, stdout []byte) (string, error) { return said(string(stdout)) }

func (defaults) CommandSurface() []lane.File { return commandFiles(".guild/commands/%s.md") }

func (defaults) Package() []lane.File { return skillFile(".guild/skills") }

func (d defaults) ModelParams(l Launch) Part {
	if model := d.settings.Models[l.Tier]; model != "" {
		return Part{Args: []string{"--model=" + model}}
	}
	return Part{}
}

func (defaults) Memory(l Launch) Part { return Part{Prompt: text("memory", l)} }

func (defaults) declare(l Launch) Part { return Part{Prompt: text("role", l)} }

// memoryServer is the name under which a program knows `docket host memory`.
const memoryServer = "docket_memory"

func memoryArgs(l Launch) []string { return []string{"host", "memory", l.Bus} }

// agentName cannot be that of an agent that a program ships with.
func agentName(l Launch) string { return "docket-" + string(l.Specialist) }

func commandFiles(pattern string) (files []lane.File) {
	for _, name := range []string{"docket-run", "docket-receipts"} {
		files = append(files, lane.File{Path: fmt.Sprintf(pattern, name), Content: text(name, nil)})
	}
	return files
}

func skillFile(folder string) []lane.File {
	return []lane.File{{Path: folder + "/docket-lanes/SKILL.md", Content: text("docket-lanes", nil)}}
}

//go:embed texts/*.md
var textFiles embed.FS

var texts = template.Must(template.ParseFS(textFiles, "texts/*.md"))

func text(name string, data any) string {
	var out strings.Builder
	if err := texts.ExecuteTemplate(&out, name+".md", data); err != nil {
		panic(err) // the texts are ours, and tested
	}
	return out.String()
}

// events reads JSON Lines. It passes over other lines, such as a launcher's notices.
func events[T any](stdout []byte) (all []T) {
	for line := range bytes.Lines(stdout) {
		var event T
		if json.Unmarshal(line, &event, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true)) == nil {
			all = append(all, event)
		}
	}
	return all
}

func said(message string) (string, error) {
	if strings.TrimSpace(message) == "" {
		return "", errors.New("the agent ended without a final message")
	}
	return message, nil
}
