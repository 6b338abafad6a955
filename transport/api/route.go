package api

import (
	"cmp"
	"net/http"
	"reflect"
	"regexp"
	"slices"

	"github.com/gin-gonic/gin"
	"github.com/go-json-experiment/json"

	"docket/commands"
	"docket/domain/access"
	"docket/domain/folio/word"
	"docket/domain/input"
	"docket/projections"
)

// A route is one operation of the API. The same declaration serves it and documents it.
type route struct {
	name    string // its OpenAPI operation id
	method  string
	path    string // under Prefix, with {parameters}
	summary string

	harmless bool     // a read-only token may call it, though it is no GET
	ownKeys  bool     // it is about the caller's own credentials, so an auditor may call it
	creates  bool     // it answers 201
	files    []string // the media types in which it takes a file, beside JSON
	params   []string // query parameters that a command reads itself
	limit    int64    // on its body, if not maxBody. Only a Word file may be larger

	required    []string          // those of params that must be given
	otherwise   map[int]string    // its other successes, which have no body
	examples    map[string]string // of required parameters whose names suggest no value
	unversioned bool              // its path is not under Prefix
	public      bool              // it needs no token
}

func (rt route) fullPath() string {
	if rt.unversioned {
		return rt.path
	}
	return Prefix + rt.path
}

// creating and changing begin the declaration of a command.
func creating(name, path, summary string) route {
	return route{name: name, method: http.MethodPost, path: path, summary: summary, creates: true}
}

func changing(name, method, path, summary string) route {
	return route{name: name, method: method, path: path, summary: summary}
}

func (rt route) forAuditorsToo() route {
	rt.ownKeys = true
	return rt
}

// taking has a command take a file as well as JSON, with query parameters in place of the body's fields.
func (rt route) taking(mediaTypes []string, limit int64, params ...string) route {
	rt.files, rt.limit, rt.params = mediaTypes, limit, params
	return rt
}

// The first of each is the proper name, and the rest are what tools send.
var (
	markdownTypes = []string{"text/markdown", "text/x-markdown", "text/plain"}
	yamlTypes     = []string{"application/yaml", "application/x-yaml", "text/yaml", "text/x-yaml"}
)

// properTypes returns one name for each kind of file that a route takes.
func (rt route) properTypes() []string {
	if len(rt.files) > 1 && rt.files[0] == word.MediaType {
		return rt.files[:2]
	}
	return rt.files[:min(len(rt.files), 1)]
}

// none is a query with no parameters, or a command with no arguments.
type none struct{}

// A rawAnswer writes itself, instead of being written as JSON.
type rawAnswer interface {
	mediaTypes() []string
	write(c *gin.Context)
}

var pathParameter = regexp.MustCompile(`\{(\w+)\}`)

// handle serves a route that has been documented, for authenticated callers. It takes the query parameters that it documents.
func handle[R any](s *server, rt route, status int, serve func(*request) (R, error)) {
	documented := s.declared[slices.IndexFunc(s.declared, func(d declaration) bool { return d.name == rt.name })]
	known := append(documented.query.names(), documented.params...)
	s.engine.Handle(rt.method, Prefix+pathParameter.ReplaceAllString(rt.path, ":$1"), func(c *gin.Context) {
		r, err := s.admit(c, known...)
		var answer R
		if err == nil && rt.method != http.MethodGet && !rt.harmless { // some act before, or without, any append
			by := r.by
			by.Auditor = by.Auditor && !rt.ownKeys
			err = by.RequireWriter()
		}
		if err == nil {
			if answer, err = serve(r); err != nil {
				err = s.Views.Explain(r.ctx, r.by, c.Param("id"), err)
			}
		}
		if err != nil {
			refuse(c, err)
		} else if raw, ok := any(answer).(rawAnswer); ok {
			raw.write(c)
		} else {
			writeJSON(c, status, "application/json", &answer)
		}
	})
}

// query declares a GET. Q's fields are its query parameters.
func query[Q, R any](s *server, name, path, summary string, serve func(*request, Q) (R, error)) {
	queryAs(s, reflect.TypeFor[R](), name, path, summary, serve)
}

// queryAs is query for an answer that is documented as another type.
func queryAs[Q, R any](s *server, documented reflect.Type, name, path, summary string, serve func(*request, Q) (R, error)) {
	rt := route{name: name, method: http.MethodGet, path: path, summary: summary}
	own := paramsOf(reflect.TypeFor[Q]())
	var paging params // of a list that is read whole, and takes limit and after as any other does
	if _, isList := any(new(R)).(wholeList); isList && !slices.Contains(own.names(), "limit") {
		paging = paramsOf(reflect.TypeFor[projections.Cut]())
	}
	status := http.StatusOK
	if documented == reflect.TypeFor[upgraded]() {
		status = http.StatusSwitchingProtocols
	}
	s.document(rt, status, slices.Concat(own, paging), nil, documented)
	handle(s, rt, status, func(r *request) (answer R, err error) {
		var (
			q   Q
			cut projections.Cut
		)
		if err := cmp.Or(own.bind(r, &q), paging.bind(r, &cut)); err != nil {
			return answer, err
		}
		if answer, err = serve(r, q); err == nil && paging != nil {
			err = any(&answer).(wholeList).Cut(cut)
		}
		return answer, err
	})
}

type wholeList interface{ Cut(projections.Cut) error }

// public declares a GET beside the versioned routes, that needs no token. R is what it answers.
func public[R any](s *server, name, path, summary string, serve gin.HandlerFunc) {
	s.document(route{name: name, method: http.MethodGet, path: path, summary: summary, unversioned: true, public: true}, http.StatusOK, nil, nil, reflect.TypeFor[R]())
	s.engine.GET(path, func(c *gin.Context) {
		if _, err := ParseQuery(c.Request); err != nil {
			refuse(c, err)
		} else {
			serve(c)
		}
	})
}

// A placed body says in which workspace something is made. The query may say that in its stead.
type placed interface {
	of(*request) access.WorkspaceID
}

// command declares a route that changes something. B is its JSON body, which is zero if a file came instead.
func command[B any](s *server, rt route, serve func(*request, B) (commands.Answer, error)) {
	status := http.StatusOK
	if rt.creates {
		status = http.StatusCreated
	}
	if _, ok := any(new(B)).(placed); ok && !slices.Contains(rt.params, "workspace_id") {
		rt.params = append(slices.Clip(rt.params), "workspace_id")
	}
	s.document(rt, status, nil, reflect.TypeFor[B](), reflect.TypeFor[commands.Answer]())
	handle(s, rt, status, func(r *request) (answer commands.Answer, err error) {
		data, mediaType, err := s.receive(r, rt)
		if err != nil {
			return answer, err
		}
		var body B
		switch {
		case slices.Contains(rt.files, mediaType):
			r.file, r.fileType = data, mediaType
		case len(data) > 0:
			if err = input.JSON(data, &body); err == nil {
				err = r.agreesWith(data)
			}
		}
		if err == nil {
			err = r.readTerms(data)
		}
		if err != nil {
			return answer, err
		}
		return serve(r, body)
	})
}

func writeJSON(c *gin.Context, status int, contentType string, v any) {
	data, err := json.Marshal(v, json.Deterministic(true))
	if err != nil {
		refuse(c, err)
		return
	}
	c.Data(status, contentType, append(data, '\n'))
}
