// Package history is an area of the console.
package history

import "docket/transport/console/ui"

// Pages adds the area's pages.
func Pages(*ui.Site) {}
