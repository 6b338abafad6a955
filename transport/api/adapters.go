package api

import (
	"context"

	"docket/commands"
	"docket/domain/access"
)

// Most routes only hand their path's {id}, their query or their body to one method. These make that method a route's handler.

func byID[ID ~string, R any](view func(context.Context, access.Principal, ID) (R, error)) func(*request, none) (R, error) {
	return func(r *request, _ none) (R, error) { return view(r.ctx, r.by, path[ID](r, "id")) }
}

func byQuery[Q, R any](view func(context.Context, access.Principal, Q) (R, error)) func(*request, Q) (R, error) {
	return func(r *request, q Q) (R, error) { return view(r.ctx, r.by, q) }
}

func byIDAndQuery[ID ~string, Q, R any](view func(context.Context, access.Principal, ID, Q) (R, error)) func(*request, Q) (R, error) {
	return func(r *request, q Q) (R, error) { return view(r.ctx, r.by, path[ID](r, "id"), q) }
}

func withID[ID ~string, R any](do func(context.Context, commands.Call, ID) (R, error)) func(*request, none) (R, error) {
	return func(r *request, _ none) (R, error) { return do(r.ctx, r.call, path[ID](r, "id")) }
}

func withBody[B, R any](do func(context.Context, commands.Call, B) (R, error)) func(*request, B) (R, error) {
	return func(r *request, b B) (R, error) { return do(r.ctx, r.call, b) }
}

func withIDAndBody[ID ~string, B, R any](do func(context.Context, commands.Call, ID, B) (R, error)) func(*request, B) (R, error) {
	return func(r *request, b B) (R, error) { return do(r.ctx, r.call, path[ID](r, "id"), b) }
}
