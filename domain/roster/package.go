package roster

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"docket/domain/event"
	"docket/domain/fault"
)

// A Package is the coworkers and skills that a deployment ships with.
type Package struct {
	Agents []Agent
	Skills []SkillText
}

// An Agent is one entry of agents.yaml.
type Agent struct {
	ID              BotID    `json:"id"`
	Name            string   `json:"name"`
	Title           string   `json:"title"`
	RoleDescription string   `json:"role_description"`
	SystemPrompt    string   `json:"system_prompt"`
	Endpoint        string   `json:"endpoint"`
	Secret          string   `json:"secret"`
	Tier            Tier     `json:"tier"`
	Skills          []Slug   `json:"skills"`
	Tools           []string `json:"tools"`
}

// An agent's id is shorter than a generated one, so the two can never collide.
var agentID = regexp.MustCompile(`^[a-z0-9][a-z0-9_-]{0,34}$`)

// Over lays the package over a base. An agent or a skill of the same id replaces the base's.
func (p Package) Over(base Package) (Package, error) {
	for _, skill := range base.Skills {
		if !p.ships(skill.Slug()) {
			p.Skills = append(p.Skills, skill)
		}
	}
	var c fault.Check
	ids := map[BotID]bool{}
	for i, agent := range p.Agents {
		at := fmt.Sprintf("agents[%d].", i)
		if !agentID.MatchString(string(agent.ID)) || ids[agent.ID] {
			c.Fail(at+"id", "must be unique, and from 1 to 35 lower-case letters, digits, hyphens and underscores")
		}
		ids[agent.ID] = true
		p.checkAgent(&c, at, agent)
	}
	for _, agent := range base.Agents {
		if !ids[agent.ID] {
			p.Agents = append(p.Agents, agent)
		}
	}
	return p, c.Err()
}

func (p Package) checkAgent(c *fault.Check, at string, agent Agent) {
	agent.profile().check(c, at)
	c.Prose(at+"system_prompt", agent.SystemPrompt)
	if agent.SystemPrompt != "" && strings.TrimSpace(agent.SystemPrompt) == "" {
		c.Fail(at+"system_prompt", "is blank; leave it out to run on the role description")
	}
	if agent.Endpoint != "" && agent.SystemPrompt != "" {
		c.Fail(at+"system_prompt", "cannot go with an endpoint, as a remote coworker has no instruction")
	}
	for _, slug := range agent.Skills {
		if !p.ships(slug) {
			c.Fail(at+"skills", "names %s, which the package does not have; add skills/%[1]s/SKILL.md", slug)
		}
	}
	for _, tool := range agent.Tools {
		if !toolName.MatchString(tool) {
			c.Fail(at+"tools", "must be names such as crm.find_contact")
		}
	}
}

func (p Package) ships(slug Slug) bool {
	return slices.ContainsFunc(p.Skills, func(s SkillText) bool { return s.Slug() == slug })
}

func (a Agent) profile() Profile {
	return Profile{Name: cmp.Or(a.Name, string(a.ID)), Title: a.Title, RoleDescription: a.RoleDescription, Visibility: Public, Endpoint: a.Endpoint, Secret: a.Secret, Tier: a.Tier}
}

func (a Agent) grants() (grants []Grant) {
	for _, slug := range a.Skills {
		grants = append(grants, Grant{Kind: GrantSkill, Ref: string(slug)})
	}
	for _, tool := range a.Tools {
		grants = append(grants, Grant{Kind: GrantTool, Ref: tool})
	}
	return grants
}

// Ship brings a coworker into line with the package's description of it.
func (b *Bot) Ship(a Agent) (events []event.Event) {
	var held []Grant
	if b.Active {
		held = slices.Clone(b.Grants)
	}
	if !b.Active {
		events = append(events, BotCreated{ID: a.ID, Profile: a.profile(), SystemPrompt: a.SystemPrompt, Origin: FromPackage})
	} else if a.profile() != b.Profile || a.SystemPrompt != b.SystemPrompt {
		events = append(events, ConfigurationChanged{Change: Edited, Profile: a.profile(), SystemPrompt: a.SystemPrompt})
	}
	wanted := a.grants()
	for _, g := range held {
		if !slices.Contains(wanted, g) {
			events = append(events, ConfigurationChanged{Change: Revoked, Grant: g})
		}
	}
	for _, g := range wanted {
		if !slices.Contains(held, g) {
			held = append(held, g)
			events = append(events, ConfigurationChanged{Change: Granted, Grant: g})
		}
	}
	return events
}

// Withdraw retires a coworker that has left the package.
func (b *Bot) Withdraw() []event.Event {
	if !b.Active {
		return nil
	}
	return []event.Event{BotRetired{}}
}
