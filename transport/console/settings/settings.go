// Package settings is an area of the console.
package settings

import "docket/transport/console/ui"

// Pages adds the area's pages.
func Pages(*ui.Site) {}
