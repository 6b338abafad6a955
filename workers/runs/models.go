package runs

import (
	"cmp"
	"context"
	"net/http"
	"os"
	"sync"
	"time"

	"docket/commands"
	"docket/commands/secrets"
	"docket/domain/llm"
	"docket/domain/roster"
	"docket/domain/secret"
	"docket/workers/model"
	"docket/workers/model/agui"
)

// A Model is one that is ready to be called.
type Model struct {
	model.Model
	Name string
	// Provider names the API that it speaks.
	Provider string
	// Window is how many tokens of instruction, tools and transcript it is sent at most.
	Window int
}

// remoteWindow is a remote coworker's.
const remoteWindow = 4 * llm.DefaultWindow

// Models makes the clients of models and of remote coworkers.
type Models struct {
	Secrets *secrets.Resolver
	// Connect returns a provider's client.
	Connect func(llm.Settings, model.Settings) model.Model
	// Remote dials coworkers' own endpoints, through the address guard. Guarded dials admins' models, through one that admits loopback.
	Remote  *http.Client
	Guarded http.RoundTripper
	// Silence is how long either may send nothing, as in model.Settings.
	Silence time.Duration

	mu      sync.Mutex
	clients map[string]client
}

// A client is kept while its model and its key stay the same, as it learns what its server takes and knows what queues there.
type client struct {
	Model
	of  llm.Model
	key string
}

// maxClients is more than there are models. The rest are those of models that have been removed.
const maxClients = 1000

// Open returns a model's client, with its key as that is now.
func (m *Models) Open(ctx context.Context, of llm.Model) (_ Model, err error) {
	key := ""
	if of.Source == llm.FromEnvironment {
		key = os.Getenv(llm.KeyVariable)
	} else if key, err = m.key(ctx, of.Secret, of.Address()); err != nil {
		return Model{}, err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if kept := m.clients[of.Name]; kept.of == of && kept.key == key {
		return kept.Model, nil
	}
	at := model.Settings{URL: of.URL, Model: of.Model, Key: key, Window: of.Window(), MaxOutput: of.MaxOutputTokens, Effort: of.ReasoningEffort, Silence: m.Silence}
	if of.Source == llm.FromAdmin {
		at.Transport = m.Guarded
	}
	if m.clients == nil || len(m.clients) >= maxClients {
		m.clients = map[string]client{}
	}
	opened := Model{m.Connect(of.Settings, at), of.Model, string(cmp.Or(of.Provider, llm.OpenAI)), at.Window}
	m.clients[of.Name] = client{opened, of, key}
	return opened, nil
}

func (m *Models) key(ctx context.Context, name, address string) (string, error) {
	if name == "" {
		return "", nil
	}
	return m.Secrets.Value(ctx, name, secret.Destination(address))
}

// strike returns an error's text without any secret that a server may have quoted.
func (m *Models) strike(ctx context.Context, err error) string {
	striker, unknown := m.Secrets.Striker(context.WithoutCancel(ctx))
	if unknown != nil {
		return "its reason is withheld, as it could not be checked for secrets"
	}
	return striker.Strike(err.Error())
}

// modelOf returns what answers a coworker at a tier.
func (c *Config) modelOf(ctx context.Context, bot roster.Bot, tier roster.Tier) (Model, error) {
	if bot.Kind() == roster.Remote {
		key, err := c.Models.key(ctx, bot.Secret, bot.Endpoint)
		at := model.Settings{URL: bot.Endpoint, Model: "the coworker " + string(bot.ID), Key: key, Silence: c.Models.Silence}
		return Model{Model: agui.New(at, c.Models.Remote), Name: "remote", Provider: "ag-ui", Window: remoteWindow}, err
	}
	lineup, err := c.Commands.Lineup(ctx)
	if m, found := lineup.For(tier); found {
		return c.Models.Open(ctx, m)
	}
	return Model{}, cmp.Or(err, error(commands.ErrNoModel))
}

// windowOf returns the window of what answers a coworker at a tier.
func (c *Config) windowOf(ctx context.Context, bot roster.Bot, tier roster.Tier) (int, error) {
	if bot.Kind() == roster.Remote {
		return remoteWindow, nil
	}
	lineup, err := c.Commands.Lineup(ctx)
	m, _ := lineup.For(tier)
	return m.Window(), err
}
