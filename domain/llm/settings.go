// Package llm holds the rules of which language models there are, and which of them answers each tier.
package llm

import (
	"cmp"
	"net/url"

	"docket/domain/fault"
	"docket/domain/secret"
)

// A Provider is the kind of API that a model's server has.
type Provider string

// The providers.
const (
	OpenAI    Provider = "openai"
	Anthropic Provider = "anthropic"
)

// An API is one of OpenAI's two.
type API string

// The APIs.
const (
	ChatCompletions API = "chat_completions"
	Responses       API = "responses"
)

// An Effort is how much a model should reason before it answers.
type Effort string

// NoEffort turns reasoning off.
const NoEffort Effort = "none"

// Efforts lists them, least first. No model takes them all.
var Efforts = []Effort{NoEffort, "minimal", "low", "medium", "high", "xhigh", "max"}

// DefaultWindow suits a small local model. A transcript is cut to fit it.
const DefaultWindow = 32_000

const (
	maxTokens    = 100_000_000
	anthropicURL = "https://api.anthropic.com"
)

// Settings say where a model is, and how it is asked.
type Settings struct {
	Provider        Provider `json:"provider,omitempty" enum:"openai,anthropic" doc:"By default openai, which is for any server with OpenAI's API."`
	API             API      `json:"api,omitempty" enum:"chat_completions,responses" doc:"Only for openai. By default it follows from the URL."`
	URL             string   `json:"url,omitempty" doc:"Only anthropic needs none." example:"http://127.0.0.1:11434/v1"`
	Model           string   `json:"model" doc:"Its name at that server." example:"qwen3"`
	Secret          string   `json:"secret,omitempty" doc:"The name of the secret that holds its API key."`
	ContextTokens   int      `json:"context_tokens,omitzero" doc:"The most that it is sent. By default, 32000."`
	MaxOutputTokens int      `json:"max_output_tokens,omitzero"`
	ReasoningEffort Effort   `json:"reasoning_effort,omitempty" enum:"none,minimal,low,medium,high,xhigh,max"`
}

// Address is where calls go.
func (s Settings) Address() string {
	if s.Provider == Anthropic {
		return cmp.Or(s.URL, anthropicURL)
	}
	return s.URL
}

// Window is how many tokens of instruction, tools and transcript the model is sent at most.
func (s Settings) Window() int { return cmp.Or(s.ContextTokens, DefaultWindow) }

// Check holds for an operator's model as for an admin's.
func (s Settings) Check(c *fault.Check) {
	c.Line("model", s.Model)
	fault.OneOf(c, "provider", cmp.Or(s.Provider, OpenAI), OpenAI, Anthropic)
	if u, err := url.Parse(s.Address()); err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		c.Fail("url", "must look like http://127.0.0.1:11434/v1")
	}
	if s.API != "" && (s.Provider == Anthropic || s.API != ChatCompletions && s.API != Responses) {
		c.Fail("api", "must be chat_completions or responses, and is only for the provider openai")
	}
	if s.ContextTokens < 0 || s.ContextTokens > maxTokens {
		c.Fail("context_tokens", "must be from 1 to %d", maxTokens)
	}
	if s.MaxOutputTokens < 0 || s.MaxOutputTokens > maxTokens {
		c.Fail("max_output_tokens", "must be from 1 to %d", maxTokens)
	}
	fault.OneOf(c, "reasoning_effort", cmp.Or(s.ReasoningEffort, NoEffort), Efforts...)
}

// checkForLog also refuses what could carry a key into the log.
func (s Settings) checkForLog(c *fault.Check) {
	s.Check(c)
	secret.CheckName(c, "secret", s.Secret)
	if u, err := url.Parse(s.URL); err == nil && u.Host != "" && c.Err() == nil {
		c.URL("url", s.URL)
		if withoutKeys(*u).RawQuery != u.RawQuery || u.Fragment != "" {
			c.Fail("url", "may end in no parameter but api-version, as the log would keep a key; name a secret instead")
		}
	}
}

// withoutKeys leaves out the parts of a URL in which services take keys.
func withoutKeys(u url.URL) *url.URL {
	u.User, u.Fragment, u.RawQuery = nil, "", url.Values{"api-version": u.Query()["api-version"]}.Encode()
	return &u
}

// Shown returns the settings as an admin may see them. An operator's URL may hold a key.
func (s Settings) Shown() Settings {
	if u, err := url.Parse(s.URL); err == nil {
		s.URL = withoutKeys(*u).String()
	}
	return s
}
