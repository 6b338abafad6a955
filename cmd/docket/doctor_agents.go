package main

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"docket/domain/run"
	"docket/domain/tool"
	"docket/eventstore"
	"docket/workers/connector"
	"docket/workers/model"
)

func (a agents) modelProbes() (probes []probe) {
	models, err := a.models()
	if err != nil {
		return nil // it is a fault of the configuration, and reported there
	}
	if len(models) == 0 {
		return []probe{func(context.Context) finding {
			return caution("model", "none is set, so only remote coworkers can answer", "Set DOCKET_MODEL_URL and DOCKET_MODEL, or models in the configuration file.")
		}}
	}
	for _, name := range slices.Sorted(maps.Keys(models)) {
		remedy := "Check that its server is up, and the provider, url, model and key under models." + name + "."
		if _, inFile := a.Models[name]; !inFile {
			remedy = "Check that its server is up, and DOCKET_MODEL_URL, DOCKET_MODEL and DOCKET_MODEL_KEY."
		}
		probes = append(probes, func(ctx context.Context) finding {
			subject, began := "model "+name, time.Now()
			question := model.Request{Messages: []run.Message{{Role: run.User, Text: "Reply with only the word OK."}}}
			if _, err := models[name].Answer(ctx, question, func(string) {}); err != nil {
				return unanswered(subject, inTime(err), remedy)
			}
			return fine(subject, "%s answered in %s", models[name].Name, time.Since(began).Round(time.Millisecond))
		})
	}
	return probes
}

// connectorProbes has the server's own pool, and so its address guard, list the tools of each program and of each URL in the log.
func (a agents) connectorProbes(pool *connector.Pool, log []eventstore.Event) (probes []probe) {
	if pool == nil {
		return nil // as with the models
	}
	list := func(at tool.Address, remedy string) {
		probes = append(probes, func(ctx context.Context) finding {
			tools, err := pool.Tools(ctx, at)
			if err != nil {
				return unanswered("connector "+at.Name, inTime(err), remedy)
			}
			return fine("connector "+at.Name, "lists %s", counted(len(tools), "tool"))
		})
	}
	for _, name := range a.programNames() {
		list(tool.Address{Name: name}, "Check the command and env under connectors."+name+". Run the command by hand to see what it says.")
	}
	added, err := connectorsAtURLs(log)
	if err != nil {
		return append(probes, func(context.Context) finding {
			return wrong("connectors", err, "If a newer release has written to this log, run that one.")
		})
	}
	for _, at := range added {
		list(at, "Check its server and its secret, and --allow-host if its address is private. Or run: docket connector remove "+at.Name)
	}
	return probes
}

func connectorsAtURLs(log []eventstore.Event) (addresses []tool.Address, err error) {
	streams := map[string]tool.Connector{}
	for _, stored := range log {
		e, err := tool.Connectors.Decode(stored.Type, stored.Schema, stored.Data)
		if err != nil {
			return nil, err
		}
		c := streams[stored.Stream]
		c.Evolve(e, stored.Version)
		streams[stored.Stream] = c
	}
	for _, stream := range slices.Sorted(maps.Keys(streams)) {
		if c := streams[stream]; c.Active && c.URL != "" {
			addresses = append(addresses, c.Address)
		}
	}
	return addresses, nil
}

func inTime(err error) error {
	if errors.Is(err, context.DeadlineExceeded) {
		return errors.New("it did not answer in time")
	}
	return err
}
