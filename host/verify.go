package host

import (
	"context"
	"errors"
)

// Verify runs the manifest's probe on this machine as any lane would be run, and sends its receipt.
func (h *Host) Verify(ctx context.Context) error {
	probe := h.manifest.Probe()
	j, until := h.newJob(probe), deadline(probe)
	defer j.retire()
	for round, repaired := probe, false; ; repaired = true {
		outcome := j.launch(ctx, round, until, nil, nil, nobodyToAsk)
		if err := ctx.Err(); err != nil {
			return err
		}
		if outcome.Failure != nil {
			return errors.New(printable(outcome.Failure.Detail))
		}
		var err error = &invalidReport{Fault: outcome.Fault}
		if outcome.Fault == "" {
			err = h.server.Verify(ctx, outcome.Report)
		}
		invalid, refused := errors.AsType[*invalidReport](err)
		if !refused || repaired {
			return err
		}
		round = probe.Repair(invalid.Fault, outcome.Report)
	}
}
