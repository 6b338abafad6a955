package buildout

import (
	"embed"
	"io/fs"
	"sync"
)

//go:embed templates
var templateFiles embed.FS

// A Template is a bundle to start from.
type Template struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	YAML        string `json:"yaml" doc:"The file, with its comments."`
	Bundle      Bundle `json:"bundle"`
}

// Templates returns those that ship in the binary.
var Templates = sync.OnceValues(func() (templates []Template, err error) {
	names, err := fs.Glob(templateFiles, "templates/*.yaml")
	for i := 0; err == nil && i < len(names); i++ {
		var t Template
		file, _ := templateFiles.ReadFile(names[i])
		t.Bundle, err = ParseYAML(file)
		t.Name, t.Description, t.YAML = t.Bundle.Name, t.Bundle.Manifest.Description, string(file)
		templates = append(templates, t)
	}
	return templates, err
})
