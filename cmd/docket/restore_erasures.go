package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"docket/commands"
	"docket/domain/erasure"
	"docket/eventstore"
	"docket/eventstore/seal"
	"docket/projections"
)

// readErasures reads those of some files, each an export or a list from the API. The operator vouches for them.
func readErasures(ctx context.Context, paths []string) (all []*seal.Erasure, _ error) {
	var inExports seal.Erasures
	for _, path := range paths {
		_, err := readText(ctx, path, func(r io.Reader) (any, error) {
			for in, values := jsontext.NewDecoder(r), 0; ; values++ {
				var value struct {
					eventstore.Event
					Items      []projections.Erasure `json:"items"`
					Next       string                `json:"next"`
					Checkpoint string                `json:"checkpoint"`
				}
				switch err := json.UnmarshalDecode(in, &value); {
				case errors.Is(err, io.EOF) && values > 0:
					return nil, nil
				case err != nil:
					return nil, err
				case value.Type == "" && value.Items == nil && value.Checkpoint == "" || slices.ContainsFunc(value.Items, isNoErasure):
					return nil, errors.New("it is neither an export nor a list of erasures")
				case value.Next != "":
					return nil, errors.New("it is only the first page of a list; docket erasure list --json prints all")
				}
				for _, e := range value.Items {
					listed := &seal.Erasure{ID: string(e.ID), Stream: e.Stream, Reason: e.Reason, Done: e.State == erasure.Done, Streams: map[string]bool{}}
					for _, stream := range e.Streams {
						listed.Streams[stream] = true
					}
					all = append(all, listed)
				}
				if err := inExports.Note(&value.Event); err != nil {
					return nil, err
				}
			}
		})
		if err != nil {
			return nil, fmt.Errorf("--erasures %s: %w", path, err)
		}
	}
	return append(all, inExports.List...), nil
}

func isNoErasure(e projections.Erasure) bool {
	return e.ID == "" || erasure.CheckStream(e.Stream) != nil
}

func repeatErasures(ctx context.Context, log eventstore.Log, erasures []*seal.Erasure) error {
	svc := commands.New(log, nil)
	for _, e := range erasures {
		err := svc.RepeatErasure(ctx, erasure.ID(e.ID), erasure.Request{Stream: e.Stream, Reason: e.Reason}, slices.Sorted(maps.Keys(e.Streams)), e.Done)
		if err != nil {
			return fmt.Errorf("apply the erasure %s: %w", e.ID, err)
		}
	}
	return nil
}
