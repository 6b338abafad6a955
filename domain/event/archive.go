package event

type (
	// Archived takes a thing out of the lists and makes it read-only, with all that is in it.
	Archived struct{}
	// Unarchived brings an archived thing back as it was.
	Unarchived struct{}
)

func (Archived) EventType() string   { return "resource.archived" }
func (Unarchived) EventType() string { return "resource.unarchived" }

// WithArchiving lets a category's things be archived.
func (c Category) WithArchiving() Category {
	c.kinds[Archived{}.EventType()] = Of(Archived{}, "Archived the "+c.Name)
	c.kinds[Unarchived{}.EventType()] = Of(Unarchived{}, "Unarchived the "+c.Name)
	return c
}

// Archiving reports whether an event archives its stream or unarchives it, and which.
func Archiving(e Event) (archived, does bool) {
	switch e.(type) {
	case Archived:
		return true, true
	case Unarchived:
		return false, true
	}
	return false, false
}
