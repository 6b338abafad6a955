package roster

import (
	"slices"

	"github.com/go-json-experiment/json"

	"docket/domain/access"
	"docket/domain/event"
	"docket/domain/fault"
)

// BotCreator is the skill whose holders may interview a person, and draft a coworker for them.
const BotCreator Slug = "bot-creator"

// A Card is a drafted coworker. It has no place for an address, a tool or a visibility,
// so asking a coworker is never a way round the people who decide those.
type Card struct {
	Name            string `json:"name"`
	Title           string `json:"title"`
	RoleDescription string `json:"role_description"`
	Skills          []Slug `json:"skills"`
}

// CardIn returns a preview that is a card. One with anything more in it is not, so that nothing goes unshown.
func CardIn(preview []byte) (card Card, isCard bool) {
	err := json.Unmarshal(preview, &card, json.RejectUnknownMembers(true))
	return card, err == nil
}

// A Draft says where a card came from.
type Draft struct {
	By       BotID  `json:"drafted_by,omitempty"`
	Approval string `json:"approval_id,omitempty"`
}

const maxCardSkills = 50

func (card Card) profile() Profile {
	return Profile{Name: card.Name, Title: card.Title, RoleDescription: card.RoleDescription, Visibility: Private}
}

// Check says what keeps a card from being shown to a person.
func (card Card) Check() error {
	var c fault.Check
	card.profile().check(&c, "")
	if len(card.Skills) > maxCardSkills {
		c.Fail("skills", "has %d; choose at most %d", len(card.Skills), maxCardSkills)
	}
	for _, slug := range card.Skills {
		c.Line("skills", string(slug))
	}
	return c.Err()
}

// Hire makes an approved card's coworker, with those of its skills that were found to exist, in one append.
func Hire(by access.Principal, id BotID, in access.WorkspaceID, card Card, from Draft, found []Slug) ([]event.Event, error) {
	events, err := create(BotCreated{ID: id, Workspace: in, Owner: by.Person, Profile: card.profile(), Origin: FromInterview, Draft: from})
	if err != nil {
		return nil, err
	}
	for _, slug := range slices.Compact(slices.Sorted(slices.Values(found))) {
		events = append(events, ConfigurationChanged{Change: Granted, Grant: Grant{Kind: GrantSkill, Ref: string(slug)}})
	}
	return events, nil
}
