package packages

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

type files = map[string]string

func folder(t *testing.T, contents files) string {
	t.Helper()
	source, dir := fstest.MapFS{}, t.TempDir()
	for name, text := range contents {
		source[name] = &fstest.MapFile{Data: []byte(text)}
	}
	if err := os.CopyFS(dir, source); err != nil {
		t.Fatal(err)
	}
	return dir
}

const (
	desk  = "agents:\n  - id: desk\n    title: Reader\n    role_description: Reads.\n"
	skill = "---\nname: triage\ndescription: Sorts.\n---\n"
)

func TestAPackageIsLaidOverTheBuiltInOne(t *testing.T) {
	for name, c := range map[string]struct{ dir, want string }{
		"none":         {"", "general-assistant goldie bot-creator"},
		"the example":  {filepath.Join("..", "..", "examples", "package"), "contracts-desk general-assistant goldie clause-review bot-creator"},
		"skills alone": {folder(t, files{"skills/a/skill.md": skill, "skills/a/notes.md": ""}), "general-assistant goldie triage bot-creator"},
		"a built-in skill": {
			folder(t, files{"agents.yaml": desk + "    skills: [bot-creator]"}), "desk general-assistant goldie bot-creator",
		},
	} {
		p, err := Load(c.dir)
		var got []string
		for _, agent := range p.Agents {
			got = append(got, string(agent.ID))
		}
		for _, skill := range p.Skills {
			got = append(got, string(skill.Slug()))
		}
		if err != nil || !slices.Equal(got, strings.Fields(c.want)) {
			t.Errorf("%s: got %v (%v), want %s", name, got, err, c.want)
		}
	}
}

func TestAnOperatorsAgentReplacesTheBuiltInOneOfItsID(t *testing.T) {
	p, err := Load(folder(t, files{
		"agents.yaml": strings.Replace(desk, "desk", "goldie", 1) + "    system_prompt_file: ./prompt.md",
		"prompt.md":   "\ufeffRead\r\nclosely.",
	}))
	if err != nil || len(p.Agents) != 2 || p.Agents[0].ID != "goldie" || p.Agents[0].SystemPrompt != "Read\nclosely." {
		t.Errorf("got %+v, %v", p.Agents, err)
	}
}

func TestABadPackageNamesTheFileAndTheFault(t *testing.T) {
	with := func(more string) files { return files{"agents.yaml": desk + "    " + more} }
	for want, contents := range map[string]files{
		"neither agents.yaml nor":                           {},
		"agents.yaml: agents[0].skils is not a known field": with("skils: []"),
		"agents.yaml: agents[0].skills names triage":        with("skills: [triage]"),
		"agents.yaml: agents[0].tools must be names":        with("tools: ['*']"),
		"agents[0].system_prompt is blank":                  with("system_prompt: ' '"),
		"cannot go with an endpoint":                        with("system_prompt: a\n    endpoint: https://example.com"),
		"has both system_prompt and":                        with("system_prompt: a\n    system_prompt_file: a.md"),
		"missing.md":                                        with("system_prompt_file: missing.md"),
		"agents.yaml: agents[1].id must be unique":          {"agents.yaml": desk + "  - id: desk"},
		"agents.yaml: agents[1].role_description is":        {"agents.yaml": desk + "  - id: other"},
		"skills/a/SKILL.md: description is required":        {"skills/a/SKILL.md": "---\nname: a\n---\n"},
		"both have the name triage":                         {"skills/a/SKILL.md": skill, "skills/b/SKILL.md": skill},
	} {
		if _, err := Load(folder(t, contents)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
