package api

import (
	"maps"
	"net/http"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"docket/commands"
	"docket/domain/folio/word"
	"docket/transport/protocol"
	"docket/transport/session"
)

// Describe returns what the routes' declarations say, with their types in the given registry.
// The command in ./reference makes the published document of it.
func Describe(schemas huma.Registry) *huma.OpenAPI {
	spec := &huma.OpenAPI{
		OpenAPI: "3.1.0",
		Info:    &huma.Info{Title: "Docket", Version: "1", Description: "Agents propose, people decide, the log remembers."},
		Servers: []*huma.Server{{URL: "/"}},
		Components: &huma.Components{
			Schemas: schemas, Parameters: termHeaders,
			SecuritySchemes: map[string]*huma.SecurityScheme{
				"token":  {Type: "http", Scheme: "bearer", Description: "A person's, a coworker's or a host's token."},
				"cookie": {Type: "apiKey", In: "cookie", Name: session.CookieName, Description: "Set by signing in. Only the server's own pages may change anything with it."},
			},
			Responses: map[string]*huma.Response{"Problem": {
				Description: "A refusal or a failure.",
				Content:     map[string]*huma.MediaType{problemType: {Schema: schemas.Schema(reflect.TypeFor[protocol.Problem](), true, "")}},
			}},
		},
		Security: []map[string][]string{{"token": {}}, {"cookie": {}}},
	}
	for _, d := range newServer(Config{}).declared {
		spec.AddOperation(d.operation(schemas))
	}
	return spec
}

// A declaration is a route and the types that it takes and gives.
type declaration struct {
	route
	status       int
	query        params
	body, answer reflect.Type
}

// document keeps a route for the OpenAPI document.
func (s *server) document(rt route, status int, query params, body, answer reflect.Type) {
	s.declared = append(s.declared, declaration{rt, status, query, body, answer})
}

func text() *huma.Schema { return &huma.Schema{Type: huma.TypeString} }

// termHeaders are honoured by every command.
var termHeaders = map[string]*huma.Param{
	"IdempotencyKey": {Name: "Idempotency-Key", In: "header", Schema: text(), Description: "A retry under the same key gets the first answer and has no second effect."},
	"IfMatch":        {Name: "If-Match", In: "header", Schema: text(), Description: `The version that the stream must have, in quotes: "7".`},
	"CorrelationId":  {Name: "X-Correlation-Id", In: "header", Schema: text(), Description: "Becomes the correlation_id of the command's events."},
}

// A described answer has more to say of its response than its media types.
type described interface {
	describe(*huma.Response, huma.Registry)
}

func (d declaration) operation(schemas huma.Registry) *huma.Operation {
	success := &huma.Response{Description: http.StatusText(d.status), Content: map[string]*huma.MediaType{}}
	if raw, ok := reflect.TypeAssert[rawAnswer](reflect.Zero(d.answer)); ok {
		for _, mediaType := range raw.mediaTypes() {
			success.Content[mediaType] = opaque(mediaType)
		}
	} else {
		success.Content["application/json"] = &huma.MediaType{Schema: schemas.Schema(d.answer, true, d.name)}
	}
	if answer, ok := reflect.TypeAssert[described](reflect.Zero(d.answer)); ok {
		answer.describe(success, schemas)
	}
	op := &huma.Operation{
		OperationID: d.name, Method: d.method, Path: d.fullPath(), Summary: d.summary, Tags: []string{"server"},
		Parameters: d.parameters(schemas), RequestBody: d.requestBody(schemas),
		Responses: map[string]*huma.Response{strconv.Itoa(d.status): success, "default": {Ref: "#/components/responses/Problem"}},
	}
	if !d.unversioned {
		op.Tags[0] = strings.Split(d.path, "/")[1]
	}
	if d.public {
		op.Security = []map[string][]string{}
	}
	for status, meaning := range d.otherwise {
		op.Responses[strconv.Itoa(status)] = &huma.Response{Description: meaning}
	}
	return op
}

// opaque describes content whose form is not one of Docket's types.
func opaque(mediaType string) *huma.MediaType {
	if strings.HasSuffix(mediaType, "json") {
		return &huma.MediaType{Schema: &huma.Schema{}}
	}
	if mediaType == octetStream || mediaType == word.MediaType {
		return &huma.MediaType{Schema: &huma.Schema{Type: huma.TypeString, Format: "binary"}}
	}
	return &huma.MediaType{Schema: text()}
}

func (d declaration) parameters(schemas huma.Registry) (all []*huma.Param) {
	for _, match := range pathParameter.FindAllStringSubmatch(d.path, -1) {
		p := &huma.Param{Name: match[1], In: "path", Required: true, Schema: text()}
		if p.Name == "n" {
			p.Schema.Type = huma.TypeInteger
		}
		all = append(all, p)
	}
	for _, field := range d.query {
		schema := huma.SchemaFromField(schemas, field, "")
		p := &huma.Param{Name: field.Tag.Get("query"), In: "query", Required: field.Tag.Get("required") == "true", Description: schema.Description, Schema: schema}
		schema.Nullable, schema.Description = false, ""
		all = append(all, p)
	}
	for _, name := range d.params {
		all = append(all, &huma.Param{Name: name, In: "query", Required: slices.Contains(d.required, name), Schema: text()})
	}
	for _, p := range all {
		if value, ok := d.examples[p.Name]; ok {
			p.Example = value
		}
	}
	if d.answer == reflect.TypeFor[commands.Answer]() {
		for _, name := range slices.Sorted(maps.Keys(termHeaders)) {
			all = append(all, &huma.Param{Ref: "#/components/parameters/" + name})
		}
	}
	return all
}

func (d declaration) requestBody(schemas huma.Registry) *huma.RequestBody {
	body := &huma.RequestBody{Content: map[string]*huma.MediaType{}, Required: len(d.files) > 0}
	for _, mediaType := range d.files {
		if mediaType != "" && !slices.Contains(markdownTypes[1:], mediaType) && !slices.Contains(yamlTypes[1:], mediaType) {
			body.Content[mediaType] = opaque(mediaType)
		}
	}
	if d.body != nil && d.body != reflect.TypeFor[none]() {
		body.Content["application/json"] = &huma.MediaType{Schema: schemas.Schema(d.body, true, d.name)}
		body.Required = body.Required || len(schemas.Schema(d.body, false, d.name).Required) > 0
	}
	if len(body.Content) == 0 {
		return nil
	}
	return body
}
