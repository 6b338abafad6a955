package main

import (
	"context"
	"errors"
	"maps"
	"slices"

	"docket/domain/llm"
	"docket/domain/prose"
	"docket/domain/tool"
	"docket/eventstore"
	"docket/workers/connector"
	"docket/workers/runs"
)

func modelProbes(models *runs.Models, lineup llm.Lineup) (probes []probe) {
	if len(lineup.Models) == 0 {
		return []probe{func(context.Context) finding {
			return caution("model", "none is set, so only remote coworkers can answer",
				"Add one in the console or with docket model set, or set DOCKET_MODEL_URL and DOCKET_MODEL.")
		}}
	}
	for _, m := range lineup.Models {
		probes = append(probes, func(ctx context.Context) finding {
			trial := models.Try(ctx, m)
			if !trial.OK {
				return unanswered("model "+m.Name, errors.New(trial.Detail), trial.Remedy)
			}
			return fine("model "+m.Name, "%s", trial.Detail)
		})
	}
	return probes
}

// connectorProbes has the server's own pool, and so its address guard, list the tools of each program and of each URL in the log.
func (a agents) connectorProbes(pool *connector.Pool, log []eventstore.Event) (probes []probe) {
	if pool == nil {
		return nil // it is a fault of the configuration, and reported there
	}
	list := func(at tool.Address, remedy string) {
		probes = append(probes, func(ctx context.Context) finding {
			tools, err := pool.Tools(ctx, at)
			if err != nil {
				return unanswered("connector "+at.Name, inTime(err), remedy)
			}
			return fine("connector "+at.Name, "lists %s", prose.Count(len(tools), "tool"))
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
