// Package jobs is an area of the console.
package jobs

import "docket/transport/console/ui"

// Pages adds the area's pages.
func Pages(*ui.Site) {}
