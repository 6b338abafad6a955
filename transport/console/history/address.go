package history

import (
	"net/url"

	"docket/transport/api"
	"docket/transport/console/ui"
)

func eventPage(id string) string { return ui.History.At("events", id) }

// eventsWith returns the address of the history under one filter.
func eventsWith(name, value string) string {
	return ui.History.At() + "?" + url.Values{name: {value}}.Encode()
}

// download returns the address of a route of the API, for a link.
func download(segments ...any) string { return ui.Section(api.Prefix).At(segments...) }
