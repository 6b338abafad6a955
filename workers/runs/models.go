package runs

import (
	"net/http"
	"os"
	"time"

	"docket/domain/roster"
	"docket/workers/model"
	"docket/workers/model/agui"
)

// A Model is one that the operator has set.
type Model struct {
	model.Model
	Name string
	// Provider names the API that it speaks.
	Provider string
	// Window is how many tokens of instruction, tools and transcript it is sent at most.
	Window int
}

// DefaultWindow suits a small local model. A transcript is cut to fit it.
const DefaultWindow = 32_000

// Models is what answers each tier.
type Models struct {
	Tiers map[roster.Tier]Model
	// Remote dials coworkers' own endpoints, through the address guard.
	Remote *http.Client
	// Silence is how long one of those may send nothing, as in model.Settings.
	Silence time.Duration
}

// Names returns the name of each tier's model.
func (m Models) Names() map[roster.Tier]string {
	names := map[roster.Tier]string{}
	for tier, model := range m.Tiers {
		names[tier] = model.Name
	}
	return names
}

func (m Models) of(bot roster.Bot, tier roster.Tier) (Model, bool) {
	if bot.Kind() == roster.Remote {
		at := model.Settings{URL: bot.Endpoint, Model: "the coworker " + string(bot.ID), Key: os.Getenv(bot.Secret), Silence: m.Silence}
		return Model{Model: agui.New(at, m.Remote), Name: "remote", Provider: "ag-ui", Window: 4 * DefaultWindow}, true
	}
	found, ok := m.Tiers[tier]
	return found, ok
}
