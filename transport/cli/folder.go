package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"docket/domain/buildout"
	"docket/domain/suite"
)

// readFolder reads a bundle's file, or a folder that has one and perhaps a suite beside it.
func (c *call) readFolder(path string) (bundle buildout.Bundle, err error) {
	bundlePath, suitePath := path, ""
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		if bundlePath, err = onlyFile(path, "buildout", ".yaml", ".yml", ".json"); err != nil {
			return bundle, err
		} else if bundlePath == "" {
			return bundle, fmt.Errorf("%s has no buildout.yaml; `docket buildout template` gives one to start from", path)
		}
		if suitePath, err = onlyFile(path, "evals", ".yaml", ".yml", ".json", ".csv", ".ts"); err != nil {
			return bundle, err
		}
	}
	file, err := c.readFile(bundlePath)
	if err != nil {
		return bundle, err
	}
	if bundle, err = buildout.ParseYAML(file); err != nil {
		return bundle, fmt.Errorf("%s: %w", bundlePath, err)
	}
	if suitePath == "" {
		return bundle, nil
	}
	file, format, err := c.readSuite(suitePath)
	if err != nil {
		return bundle, err
	}
	cases, err := suite.Parse(file, format)
	if err != nil {
		return bundle, fmt.Errorf("%s: %w", suitePath, err)
	}
	bundle.Evals = append(bundle.Evals, cases...)
	return bundle, nil
}

// onlyFile finds a name with one of some extensions, in any letter case. It returns "" if there is none.
func onlyFile(dir, name string, extensions ...string) (found string, err error) {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if extension, named := strings.CutPrefix(strings.ToLower(entry.Name()), name); !named || !slices.Contains(extensions, extension) {
			continue
		}
		if found != "" {
			return "", fmt.Errorf("%s has both %s and %s; keep one", dir, filepath.Base(found), entry.Name())
		}
		found = filepath.Join(dir, entry.Name())
	}
	return found, err
}

func (c *call) readSuite(path string) (file []byte, format suite.Format, err error) {
	switch strings.ToLower(filepath.Ext(path)) {
	case ".ts":
		file, err = c.runTypeScript(path)
		return file, suite.JSON, err
	case ".json":
		format = suite.JSON
	case ".csv":
		format = suite.CSV
	default:
		format = suite.YAML
	}
	file, err = c.readFile(path)
	return file, format, err
}

// exportSuite writes a module's default export to a file, so that what the module prints cannot spoil it.
// JSON would drop a function in silence, and a case might then pass that should not.
const exportSuite = `
import(require("node:url").pathToFileURL(process.env.DOCKET_SUITE).href).then(async (module) => {
  const exported = module.default?.default ?? module.default;
  const suite = await (typeof exported === "function" ? exported() : exported);
  if (suite === undefined) throw new Error("the suite has no default export");
  require("node:fs").writeFileSync(process.env.DOCKET_SUITE_JSON, JSON.stringify(suite, (key, value) => {
    if (typeof value === "function" || value instanceof RegExp) throw new Error(key + " is code, and a suite can hold only data");
    return value;
  }));
}).catch((error) => { console.error(String(error)); process.exit(1); });`

// runTypeScript turns a suite into JSON with the author's own tsx. The server never runs an author's code.
func (c *call) runTypeScript(path string) ([]byte, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	scratch, err := os.MkdirTemp("", "docket-suite-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	out := filepath.Join(scratch, "suite.json")
	tsx := exec.CommandContext(c.ctx, "tsx", "--eval", exportSuite)
	tsx.Dir, tsx.Stdout, tsx.Stderr = filepath.Dir(path), c.cmd.ErrOrStderr(), c.cmd.ErrOrStderr()
	tsx.Env = append(os.Environ(), "DOCKET_SUITE="+path, "DOCKET_SUITE_JSON="+out)
	if err := tsx.Run(); errors.Is(err, exec.ErrNotFound) {
		return nil, errors.New("a TypeScript suite needs tsx on your PATH; install it with `npm install -g tsx`, or run docket through `npx`")
	} else if err != nil {
		return nil, fmt.Errorf("tsx could not run %s: %w", path, err)
	}
	file, err := c.readFile(out)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s ended before it exported a suite", path)
	}
	return file, err
}
