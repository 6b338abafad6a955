package history

import (
	"context"
	"errors"
	"time"

	"docket/eventstore/seal"
	"docket/transport/console/ui"
)

// sealPatience is how long the page waits for a checkpoint before it says that the seal is behind.
const sealPatience = 2 * time.Second

// A sealView is the seal as one node has it. Its report's details are for admins, as in the API.
type sealView struct {
	seal.Report
	checkpoint seal.Checkpoint // empty if none can be signed now
	key        string
}

func showSeal(v *ui.Visit) (_ ui.Page, err error) {
	s := sealView{key: v.Seal.PublicKey().String()}
	if v.Seal.Status().State == seal.Intact {
		ctx, cancel := context.WithTimeout(v.Ctx, sealPatience)
		defer cancel()
		s.checkpoint, err = v.Seal.Checkpoint(ctx)
	}
	// Signing can find a breach, which the report then has.
	if s.Report = v.Seal.Status(); s.State == seal.Broken || errors.Is(err, context.DeadlineExceeded) {
		err = nil
	}
	return framed("Seal", sealPage(s)), err
}
