package adapter

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"docket/host/sandbox"
)

// inherited are the host's variables that every agent sees.
var inherited = []string{"PATH", "HOME", "USER", "LOGNAME", "SHELL", "LANG", "LC_ALL", "TZ", "TMPDIR"}

func (a lifecycle) Wrapper(l Launch, parts ...Part) (Process, error) {
	command, env := a.settings.Command, a.settings.variables()
	maps.Copy(env, map[string]string{
		"PWD": l.Work, "DOCKET_SELF": l.Self, "DOCKET_BUS": l.Bus, "DOCKET_JOB": string(l.Job), "DOCKET_TASK": string(l.Task),
	})
	var args, prompt []string
	var homes []sandbox.Home
	for _, part := range parts {
		if part.Command != nil {
			command = part.Command
		}
		if part.Prompt != "" {
			prompt = append(prompt, strings.TrimSpace(part.Prompt))
		}
		args, homes = append(args, part.Args...), append(homes, part.Homes...)
		for name, value := range part.Env {
			env[name] = overlay(env[name], value)
		}
		for _, file := range part.Files {
			if err := os.WriteFile(filepath.Join(l.Scratch, file.Path), []byte(file.Content), 0o600); err != nil {
				return Process{}, err
			}
		}
	}
	argv, err := locate(command)
	if err != nil {
		return Process{}, err
	}
	return Process{Argv: append(argv, args...), Env: list(env), Stdin: strings.Join(append(prompt, l.Instructions), "\n\n"), Homes: homes}, nil
}

// Environment is all that an agent or a check sees of the host's, with what the operator set.
func (s Settings) Environment() []string { return list(s.variables()) }

func (s Settings) variables() map[string]string {
	env := map[string]string{}
	for _, name := range slices.Concat(inherited, s.PassEnv) {
		if value, set := os.LookupEnv(name); set {
			env[name] = value
		}
	}
	maps.Copy(env, s.Env)
	return env
}

// list is never nil, which to os/exec would mean all of the host's variables.
func list(env map[string]string) []string {
	variables := make([]string, 0, len(env))
	for _, name := range slices.Sorted(maps.Keys(env)) {
		variables = append(variables, name+"="+env[name])
	}
	return variables
}

// overlay returns top, or the two merged if both are JSON objects.
func overlay(under, top string) string {
	var merged, added map[string]jsontext.Value
	if json.Unmarshal([]byte(under), &merged) != nil || json.Unmarshal([]byte(top), &added) != nil || merged == nil || added == nil {
		return top
	}
	for key, value := range added {
		merged[key] = jsontext.Value(overlay(string(merged[key]), string(value)))
	}
	return encode(merged)
}

// An object is part of another program's configuration.
type object = map[string]any

func encode(v any) string {
	data, err := json.Marshal(v, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
	if err != nil {
		panic(err) // only our own plain values come here
	}
	return string(data)
}
