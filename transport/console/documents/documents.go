// Package documents is an area of the console.
package documents

import "docket/transport/console/ui"

// Pages adds the area's pages.
func Pages(*ui.Site) {}
