// Package coworkers is an area of the console.
package coworkers

import "docket/transport/console/ui"

// Pages adds the area's pages.
func Pages(*ui.Site) {}
