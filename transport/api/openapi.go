package api

import (
	"maps"
	"net/http"
	"reflect"
	"strconv"

	"github.com/danielgtaylor/huma/v2"
	"github.com/go-json-experiment/json/jsontext"

	"docket/commands"
	"docket/domain/lane"
)

func newSpec() *huma.OpenAPI {
	schemas := huma.NewMapRegistry("#/components/schemas/", schemaName)
	schemas.RegisterTypeAlias(reflect.TypeFor[jsontext.Value](), reflect.TypeFor[any]())
	return &huma.OpenAPI{
		OpenAPI: "3.1.0",
		Info:    &huma.Info{Title: "Docket", Version: "1", Description: "Agents propose, people decide, the log remembers."},
		Components: &huma.Components{
			Schemas:         schemas,
			SecuritySchemes: map[string]*huma.SecurityScheme{"token": {Type: "http", Scheme: "bearer"}},
		},
		Security: []map[string][]string{{"token": {}}},
	}
}

// schemaName sets the lanes' types apart, as several share their names with other areas'.
func schemaName(t reflect.Type, hint string) string {
	name := huma.DefaultSchemaNamer(t, hint)
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if t.PkgPath() == reflect.TypeFor[lane.Job]().PkgPath() {
		return "Lane" + name
	}
	return name
}

var text = &huma.Schema{Type: huma.TypeString}

// termHeaders are honoured by every command.
var termHeaders = []*huma.Param{
	{Name: "Idempotency-Key", In: "header", Schema: text, Description: "A retry under the same key gets the first answer and has no second effect."},
	{Name: "If-Match", In: "header", Schema: text, Description: `The version that the stream must have, in quotes: "7".`},
	{Name: "X-Correlation-Id", In: "header", Schema: text, Description: "Becomes the correlation_id of the command's events."},
}

// document adds a route to the OpenAPI document.
func (s *server) document(rt route, status int, query params, body, answer reflect.Type) {
	schemas := s.spec.Components.Schemas
	content := func(mediaType string, t reflect.Type) map[string]*huma.MediaType {
		return map[string]*huma.MediaType{mediaType: {Schema: schemas.Schema(t, true, rt.name)}}
	}
	success := &huma.Response{Description: http.StatusText(status), Content: map[string]*huma.MediaType{}}
	if raw, ok := reflect.TypeAssert[rawAnswer](reflect.Zero(answer)); ok {
		if answer == reflect.TypeFor[upgraded]() {
			status, success.Description = http.StatusSwitchingProtocols, "A websocket"
		}
		for _, mediaType := range raw.mediaTypes() {
			success.Content[mediaType] = &huma.MediaType{Schema: text}
		}
	} else {
		success.Content = content("application/json", answer)
	}
	op := &huma.Operation{
		OperationID: rt.name, Method: rt.method, Path: Prefix + rt.path, Summary: rt.summary,
		Responses: map[string]*huma.Response{
			strconv.Itoa(status): success,
			"default":            {Description: "A problem", Content: content(problemType, reflect.TypeFor[Problem]())},
		},
	}

	for _, match := range pathParameter.FindAllStringSubmatch(rt.path, -1) {
		op.Parameters = append(op.Parameters, &huma.Param{Name: match[1], In: "path", Required: true, Schema: text})
	}
	for _, field := range query {
		schema := huma.SchemaFromField(schemas, field, "")
		schema.Nullable = false
		op.Parameters = append(op.Parameters, &huma.Param{Name: field.Tag.Get("query"), In: "query", Schema: schema})
	}
	for _, name := range rt.params {
		op.Parameters = append(op.Parameters, &huma.Param{Name: name, In: "query", Schema: text})
	}
	if answer == reflect.TypeFor[commands.Answer]() {
		op.Parameters = append(op.Parameters, termHeaders...)
	}
	bodies := map[string]*huma.MediaType{}
	if len(rt.files) > 0 {
		bodies[rt.files[0]] = &huma.MediaType{Schema: text}
	}
	if body != nil && body != reflect.TypeFor[none]() {
		maps.Copy(bodies, content("application/json", body))
	}
	if len(bodies) > 0 {
		op.RequestBody = &huma.RequestBody{Content: bodies}
	}
	s.spec.AddOperation(op)
}
