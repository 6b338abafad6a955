package tool

import (
	"regexp"
	"slices"
	"strings"

	"docket/domain/access"
	"docket/domain/event"
	"docket/domain/fault"
)

// Connectors is the category of connectors' streams. They belong to the deployment, and only admins see them.
var Connectors = event.NewCategory("connector",
	event.Of[ConnectorAdded](), event.Of[ToolsListed](), event.Of[PolicySet](), event.Of[ConnectorRemoved]())

type (
	// ConnectorAdded names an MCP server. One with no URL is a program in the operator's configuration.
	ConnectorAdded struct{ Address }
	// ToolsListed is what the server offers now, each named CONNECTOR.TOOL.
	ToolsListed struct {
		Tools []Definition `json:"tools"`
	}
	// PolicySet is an admin's ruling on one tool.
	PolicySet struct {
		Tool string `json:"tool"`
		Ruling
	}
	// ConnectorRemoved forgets a server and the rulings on its tools.
	ConnectorRemoved struct{}
)

func (ConnectorAdded) EventType() string   { return "connector.added" }
func (ToolsListed) EventType() string      { return "connector.tools_listed" }
func (PolicySet) EventType() string        { return "connector.policy_set" }
func (ConnectorRemoved) EventType() string { return "connector.removed" }

// SecretPrefix begins the name of every variable that Docket may send a secret from.
const SecretPrefix = "DOCKET_SECRET_"

var (
	connectorName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_-]{0,39}$`)
	secretName    = regexp.MustCompile(`^` + SecretPrefix + `\w{1,100}$`)
)

// IsConnectorName reports whether a name can be a connector's.
func IsConnectorName(name string) bool { return connectorName.MatchString(name) }

// IsSecretName reports whether a name can be that of a variable which admins may use.
func IsSecretName(name string) bool { return secretName.MatchString(name) }

// ConnectorOf splits a tool's name into its connector's, and the name that the server knows it by.
func ConnectorOf(name string) (connector, own string) {
	connector, own, _ = strings.Cut(name, ".")
	return connector, own
}

// A Connector is an MCP server and its tools.
type Connector struct {
	Address
	Active  bool
	tools   []Definition
	rulings map[string]Ruling
}

// Evolve implements event.State.
func (c *Connector) Evolve(e event.Event, _ int64) {
	switch e := e.(type) {
	case ConnectorAdded:
		*c = Connector{Address: e.Address, Active: true, rulings: map[string]Ruling{}}
	case ToolsListed:
		c.tools = e.Tools
	case PolicySet:
		c.rulings[e.Tool] = e.Ruling
	case ConnectorRemoved:
		removed := *c
		if *c = (Connector{}); removed.URL == "" {
			c.rulings = removed.rulings
		}
	}
}

// An Offer is a tool as it stands: where it is, what it is, and what has been ruled of it.
type Offer struct {
	Address Address
	Definition
	Ruling Ruling
}

// Offer returns one of the connector's tools.
func (c *Connector) Offer(name string) (Offer, bool) {
	i := slices.IndexFunc(c.tools, func(d Definition) bool { return d.Name == name })
	if i < 0 {
		return Offer{}, false
	}
	return Offer{c.Address, c.tools[i], c.rulings[name].On(c.tools[i])}, true
}

// MayAdd is for admins, and only Docket itself may add a program.
func (c *Connector) MayAdd(by access.Principal, a Address) error {
	if err := by.RequireAdmin(); err != nil {
		return err
	}
	var check fault.Check
	if !IsConnectorName(a.Name) {
		check.Fail("name", "must be from 1 to 40 letters, digits, hyphens and underscores")
	}
	if by.Kind != access.KindSystem {
		check.URL("url", a.URL)
	}
	if a.Secret != "" && !IsSecretName(a.Secret) {
		check.Fail("secret", "must be the name of a %s* variable on the server, and never the secret itself", SecretPrefix)
	}
	if err := check.Err(); err != nil {
		return err
	}
	if c.Active && c.Address != a {
		return fault.New(fault.Conflict, "name_taken", "Another connector is called %s. Remove it, or choose another name.", a.Name)
	}
	return nil
}

// Add records a connector that MayAdd has allowed, with the tools that its server lists. For one that exists, it records any change in them.
func (c *Connector) Add(a Address, listed []Definition) (events []event.Event) {
	tools := make([]Definition, len(listed))
	for i, d := range listed {
		d.Name = a.Name + "." + d.Name
		tools[i] = d
	}
	slices.SortFunc(tools, func(a, b Definition) int { return strings.Compare(a.Name, b.Name) })
	if !c.Active {
		events = append(events, ConnectorAdded{a})
	}
	if Digest(tools) != Digest(c.tools) {
		events = append(events, ToolsListed{tools})
	}
	// One node started with the wrong configuration removes a program. Its return must not lift what an admin forbade.
	for _, d := range tools {
		if r := c.rulings[d.Name]; !c.Active && a.URL == "" && r.Policy.Approvals() > Approve.Approvals() {
			events = append(events, PolicySet{Tool: d.Name, Ruling: Ruling{Policy: r.Policy, Digest: d.Digest()}})
		}
	}
	return events
}

// ManageableBy admits admins.
func (c *Connector) ManageableBy(by access.Principal) error {
	if err := by.RequireAdmin(); err != nil {
		return err
	}
	if !c.Active {
		return fault.NotFound("connector")
	}
	return nil
}

// Rule sets a tool's policy.
func (c *Connector) Rule(by access.Principal, name string, r Ruling) ([]event.Event, error) {
	if err := c.ManageableBy(by); err != nil {
		return nil, err
	}
	offer, offered := c.Offer(name)
	var check fault.Check
	switch {
	case !offered:
		return nil, fault.NotFound("tool")
	case !fault.OneOf(&check, "policy", r.Policy, Policies...):
		return nil, check.Err()
	case r.Digest != "" && r.Digest != offer.Ruling.Digest:
		return nil, fault.New(fault.Conflict, "hash_mismatch", "The tool has changed since it was reviewed. Read it again.")
	}
	if r.Digest = offer.Ruling.Digest; r == c.rulings[name] {
		return nil, nil
	}
	return []event.Event{PolicySet{Tool: name, Ruling: r}}, nil
}

// Remove is for admins, except that a program goes only when it leaves the configuration.
func (c *Connector) Remove(by access.Principal) ([]event.Event, error) {
	if err := c.ManageableBy(by); err != nil {
		return nil, err
	}
	if c.URL == "" && by.Kind != access.KindSystem {
		return nil, fault.New(fault.Forbidden, "protected", "This connector is in the operator's configuration, and is removed there. You can deny its tools.")
	}
	return []event.Event{ConnectorRemoved{}}, nil
}
