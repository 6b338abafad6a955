// Package packages reads a deployment's package: a folder with agents.yaml and skills/NAME/SKILL.md.
package packages

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"strings"

	"docket/domain/fault"
	"docket/domain/input"
	"docket/domain/roster"
)

//go:embed builtin
var builtin embed.FS

// Load returns the built-in package, with the operator's laid over it if dir names one.
func Load(dir string) (roster.Package, error) {
	files, err := fs.Sub(builtin, "builtin")
	if err != nil {
		return roster.Package{}, err
	}
	p, err := read(files, roster.Package{})
	if err != nil || dir == "" {
		return p, err
	}
	if p, err = read(os.DirFS(dir), p); err != nil {
		return p, fmt.Errorf("package %s: %w", dir, err)
	}
	return p, nil
}

func read(files fs.FS, base roster.Package) (p roster.Package, err error) {
	if p.Skills, err = readSkills(files); err != nil {
		return p, err
	}
	// A package may be skills alone.
	if p.Agents, err = readAgents(files); err != nil && (len(p.Skills) == 0 || !errors.Is(err, errNoAgents)) {
		return p, err
	}
	if p, err = p.Over(base); err != nil {
		return p, inFile("agents.yaml", err)
	}
	return p, nil
}

var errNoAgents = errors.New("it has neither agents.yaml nor skills/NAME/SKILL.md")

func readAgents(files fs.FS) ([]roster.Agent, error) {
	text, err := readText(files, "agents.yaml")
	if errors.Is(err, fs.ErrNotExist) {
		return nil, errNoAgents
	}
	var file struct {
		Agents []struct {
			roster.Agent
			SystemPromptFile string `json:"system_prompt_file"`
		} `json:"agents"`
	}
	if err == nil {
		err = input.YAML(text, &file)
	}
	if err != nil {
		return nil, inFile("agents.yaml", err)
	}
	agents := make([]roster.Agent, len(file.Agents))
	for i, entry := range file.Agents {
		if name := entry.SystemPromptFile; name != "" {
			if entry.SystemPrompt != "" {
				return nil, fmt.Errorf("agents.yaml: agents[%d] has both system_prompt and system_prompt_file; keep one", i)
			}
			if entry.SystemPrompt, err = readText(files, path.Clean(name)); err != nil {
				return nil, inFile(name, err)
			}
		}
		agents[i] = entry.Agent
	}
	return agents, nil
}

func readSkills(files fs.FS) (skills []roster.SkillText, err error) {
	names, err := fs.Glob(files, "skills/*/*")
	if err != nil {
		return nil, err
	}
	found := map[roster.Slug]string{}
	for _, name := range names {
		if !strings.EqualFold(path.Base(name), "SKILL.md") {
			continue
		}
		file, err := fs.ReadFile(files, name)
		if err != nil {
			return nil, err
		}
		skill, err := roster.ParseSkill(file)
		if err == nil {
			err = skill.Check()
		}
		if err != nil {
			return nil, inFile(name, err)
		}
		if other, taken := found[skill.Slug()]; taken {
			return nil, fmt.Errorf("%s and %s both have the name %s; rename one", other, name, skill.Slug())
		}
		found[skill.Slug()], skills = name, append(skills, skill)
	}
	return skills, nil
}

func readText(files fs.FS, name string) (string, error) {
	file, err := fs.ReadFile(files, name)
	if err != nil {
		return "", err
	}
	return input.Text(file)
}

// inFile lists every fault in a file, as there is no response to carry them.
func inFile(name string, err error) error {
	f, ok := errors.AsType[*fault.Error](err)
	if !ok || len(f.Fields) < 2 {
		return fmt.Errorf("%s: %w", name, err)
	}
	var all error
	for _, field := range f.Fields {
		all = errors.Join(all, fmt.Errorf("%s: %s %s", name, field.Field, field.Message))
	}
	return all
}
