package projections

import (
	"database/sql/driver"
	"errors"
	"fmt"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"docket/platform/disk"
)

// micros scans a column of microseconds since 1970. Zero is no time.
type micros time.Time

func (m *micros) Scan(value any) error {
	n, ok := value.(int64)
	if !ok {
		return fmt.Errorf("a time is stored as %T", value)
	}
	if n != 0 {
		*m = micros(time.UnixMicro(n).UTC())
	}
	return nil
}

// A jsonColumn stores a value as JSON text, or scans JSON text into a pointer. Empty text is no value.
type jsonColumn struct{ v any }

func asJSON(v any) jsonColumn { return jsonColumn{v} }

func (c jsonColumn) Value() (driver.Value, error) {
	data, err := json.Marshal(c.v)
	return string(data), err
}

func (c jsonColumn) Scan(value any) error {
	text, _ := value.(string)
	if raw, ok := c.v.(*jsontext.Value); ok && text != "" {
		*raw = jsontext.Value(text)
	} else if text != "" {
		err := json.Unmarshal([]byte(text), c.v)
		if _, garbled := errors.AsType[*jsontext.SyntacticError](err); garbled { // it was JSON when it was stored
			return fmt.Errorf("%w: %w", disk.ErrDamaged, err)
		}
		return err
	}
	return nil
}
