// Package docs holds the manual, and gives the server the one file of it that it serves.
package docs

import _ "embed" // for openapi.json

// OpenAPI describes the API. `make generate` writes it.
//
//go:embed openapi.json
var OpenAPI []byte
