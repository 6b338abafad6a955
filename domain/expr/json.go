package expr

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/common/types/traits"
	"github.com/go-json-experiment/json/jsontext"

	"docket/domain/input"
)

// An object is a map that loops in the order of its keys, so that the same input gives the same result.
type object struct {
	traits.Mapper
	keys []string
	size uint32
}

func newObject(members map[string]any) object {
	m := types.NewStringInterfaceMap(types.DefaultTypeAdapter, members)
	return object{m, slices.Sorted(maps.Keys(members)), sizes.AggregateSize(m)}
}

// AggregateSize saves CEL from measuring the object again at every use.
func (o object) AggregateSize(types.AggregateSizer) uint32 { return o.size }

func (o object) Iterator() traits.Iterator {
	return types.NewStringList(types.DefaultTypeAdapter, o.keys).Iterator()
}

// fromJSON takes no JSON at all for an empty object, on which has() works.
func fromJSON(value jsontext.Value) ref.Val {
	if len(value) == 0 {
		return newObject(nil)
	}
	if !value.IsValid() {
		return types.NewErr("a value is not valid JSON")
	}
	return read(jsontext.NewDecoder(bytes.NewReader(value)))
}

// read takes one value from JSON that is known to be valid.
func read(d *jsontext.Decoder) ref.Val {
	token, _ := d.ReadToken()
	switch token.Kind() {
	case '{':
		members := map[string]any{}
		for name, _ := d.ReadToken(); name.Kind() == '"'; name, _ = d.ReadToken() {
			key := name.String()
			members[key] = read(d)
		}
		return newObject(members)
	case '[':
		var items []ref.Val
		for d.PeekKind() != ']' {
			items = append(items, read(d))
		}
		_, _ = d.ReadToken()
		return types.NewRefValList(types.DefaultTypeAdapter, items)
	case '"':
		return types.String(token.String())
	case '0':
		return number(token.String())
	case 't', 'f':
		return types.Bool(token.Bool())
	default:
		return types.NullValue
	}
}

// number makes a whole number an int however it is written, as CEL does not add an int to a double.
func number(text string) ref.Val {
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		return types.Int(n)
	}
	f, _ := strconv.ParseFloat(text, 64)
	if f == math.Trunc(f) && math.Abs(f) < 1<<53 {
		return types.Int(f)
	}
	return types.Double(f)
}

func toJSON(v ref.Val) (jsontext.Value, error) {
	var out bytes.Buffer
	err := write(jsontext.NewEncoder(&out), v)
	return bytes.TrimSpace(out.Bytes()), err
}

func write(e *jsontext.Encoder, v ref.Val) error {
	if e.OutputOffset() > MaxOutput {
		return errTooLarge
	}
	if e.StackDepth() > input.MaxNesting {
		return fmt.Errorf("its result nests more than %d levels deep", input.MaxNesting)
	}
	switch v := v.(type) {
	case types.String:
		if strings.ContainsRune(string(v), 0) {
			return errors.New("its result contains a NUL character")
		}
		return e.WriteToken(jsontext.String(string(v)))
	case types.Int:
		return e.WriteToken(jsontext.Int(int64(v)))
	case types.Uint:
		return e.WriteToken(jsontext.Uint(uint64(v)))
	case types.Double:
		if math.IsNaN(float64(v)) || math.IsInf(float64(v), 0) {
			return errors.New("its result is not a finite number")
		}
		return e.WriteValue(strconv.AppendFloat(nil, float64(v), 'f', -1, 64))
	case types.Bool:
		return e.WriteToken(jsontext.Bool(bool(v)))
	case types.Null:
		return e.WriteToken(jsontext.Null)
	case types.Timestamp, types.Duration:
		return write(e, v.ConvertToType(types.StringType))
	case traits.Lister:
		return writeBetween(e, jsontext.BeginArray, jsontext.EndArray, v.Iterator())
	case traits.Mapper:
		return writeObject(e, v)
	}
	return fmt.Errorf("it gives %s, which JSON cannot hold; convert it with string()", v.Type().TypeName())
}

func writeObject(e *jsontext.Encoder, m traits.Mapper) error {
	var keys []types.String
	for all := m.Iterator(); all.HasNext() == types.True; {
		key, ok := all.Next().(types.String)
		if !ok {
			return errors.New("it gives a map with a key that is not a string")
		}
		keys = append(keys, key)
	}
	slices.Sort(keys)
	var members []ref.Val
	for _, key := range keys {
		members = append(members, key, m.Get(key))
	}
	return writeBetween(e, jsontext.BeginObject, jsontext.EndObject, types.NewRefValList(types.DefaultTypeAdapter, members).Iterator())
}

func writeBetween(e *jsontext.Encoder, begin, end jsontext.Token, values traits.Iterator) error {
	if err := e.WriteToken(begin); err != nil {
		return err
	}
	for values.HasNext() == types.True {
		if err := write(e, values.Next()); err != nil {
			return err
		}
	}
	return e.WriteToken(end)
}
