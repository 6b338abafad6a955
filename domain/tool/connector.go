package tool

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"docket/domain/access"
	"docket/domain/event"
	"docket/domain/fault"
	"docket/domain/prose"
	"docket/domain/secret"
)

// Connectors is the category of connectors' streams. They belong to the deployment, and only admins see them.
var Connectors = event.NewCategory("connector", event.On(event.SettingsTopic),
	event.Of(ConnectorAdded{}, func(e ConnectorAdded) string { return "Added the connector " + e.Name }),
	event.Of(ConnectorEdited{Address{URL: "https://crm.example.com/v2/mcp"}}, "Changed the connector's address or secret"),
	event.Of(ToolsListed{}, func(e ToolsListed) string { return "Listed " + prose.Count(len(e.Tools), "tool") }),
	event.Of(PolicySet{Tool: "crm.send_email"}, func(e PolicySet) string {
		return "Set the policy of " + prose.Short(e.Tool) + " to " + string(e.Policy)
	}),
	event.Of(ConnectorRemoved{}, "Removed the connector"),
)

type (
	// ConnectorAdded names an MCP server. One with no URL is a program in the operator's configuration.
	ConnectorAdded struct{ Address }
	// ConnectorEdited gives a connector a new address. Its policies and the grants of its tools stay.
	ConnectorEdited struct{ Address }
	// ToolsListed is what the server offers now, each named CONNECTOR.TOOL.
	ToolsListed struct {
		Tools []Definition `json:"tools"`
	}
	// PolicySet is an admin's ruling on one tool.
	PolicySet struct {
		Tool string `json:"tool"`
		Ruling
	}
	// ConnectorRemoved forgets a server and any trust in its tools. What was forbidden stays so, should its name be used again.
	ConnectorRemoved struct{}
)

func (ConnectorAdded) EventType() string   { return "connector.added" }
func (ConnectorEdited) EventType() string  { return "connector.edited" }
func (ToolsListed) EventType() string      { return "connector.tools_listed" }
func (PolicySet) EventType() string        { return "connector.policy_set" }
func (ConnectorRemoved) EventType() string { return "connector.removed" }

var connectorName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_-]{0,39}$`)

// IsConnectorName reports whether a name can be a connector's.
func IsConnectorName(name string) bool { return connectorName.MatchString(name) }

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
		c.Address, c.Active = e.Address, true
		if c.rulings == nil {
			c.rulings = map[string]Ruling{}
		}
	case ConnectorEdited:
		c.Address = e.Address
	case ToolsListed:
		c.tools = e.Tools
	case PolicySet:
		c.rulings[e.Tool] = e.Ruling
	case ConnectorRemoved:
		*c = Connector{rulings: c.rulings}
		for name, r := range c.rulings {
			c.rulings[name] = r.Cautious()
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
	if err := cmp.Or(by.RequireAdmin(), a.check(by)); err != nil {
		return err
	}
	if c.Active && c.Address != a {
		return fault.New(fault.Conflict, "name_taken", "Another connector is called %s. Edit it, or choose another name.", a.Name)
	}
	return nil
}

func (a Address) check(by access.Principal) error {
	var check fault.Check
	if !IsConnectorName(a.Name) {
		check.Fail("name", "must be from 1 to 40 letters, digits, hyphens and underscores")
	}
	if by.Kind != access.KindSystem {
		check.URL("url", a.URL)
	}
	secret.CheckName(&check, "secret", a.Secret)
	return check.Err()
}

// An AddressEdit changes only what it gives.
type AddressEdit struct {
	URL    *string `json:"url,omitzero" example:"https://crm.example.com/v2/mcp"`
	Secret *string `json:"secret,omitzero" doc:"The name of a secret, or empty for none."`
}

// Edited returns the address that an admin's edit would give the connector.
func (c *Connector) Edited(by access.Principal, edit AddressEdit) (Address, error) {
	if err := c.ManageableBy(by); err != nil {
		return Address{}, err
	}
	if c.URL == "" {
		return Address{}, errConfigured
	}
	a := Address{Name: c.Name, URL: *cmp.Or(edit.URL, &c.URL), Secret: *cmp.Or(edit.Secret, &c.Secret)}
	return a, a.check(by)
}

var errConfigured = fault.New(fault.Forbidden, "protected",
	"This connector is in the operator's configuration, and is changed or removed there. You can deny its tools.")

// Connect records an address that MayAdd or Edited has allowed and the tools that its server lists, as far as either is new.
func (c *Connector) Connect(a Address, listed []Definition) (events []event.Event) {
	tools := make([]Definition, len(listed))
	for i, d := range listed {
		d.Name = a.Name + "." + d.Name
		tools[i] = d
	}
	slices.SortFunc(tools, func(a, b Definition) int { return strings.Compare(a.Name, b.Name) })
	if !c.Active {
		events = append(events, ConnectorAdded{a})
	} else if a != c.Address {
		events = append(events, ConnectorEdited{a})
	}
	if Digest(tools) != Digest(c.tools) {
		events = append(events, ToolsListed{tools})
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
		return nil, errConfigured
	}
	return []event.Event{ConnectorRemoved{}}, nil
}
