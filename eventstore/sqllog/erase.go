package sqllog

import (
	"context"
	"errors"
)

// Erase implements eventstore.Log.
func (l *Log) Erase(context.Context, ...string) error { return errors.ErrUnsupported }
