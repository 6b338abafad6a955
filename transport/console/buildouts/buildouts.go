// Package buildouts is an area of the console.
package buildouts

import "docket/transport/console/ui"

// Pages adds the area's pages.
func Pages(*ui.Site) {}
