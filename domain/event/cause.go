package event

// A Label names an event within its stream, so that a later one can say that it was its cause.
type Label string

// Preceding is the label of whichever event comes just before it in its stream.
const Preceding Label = "preceding"

// A Labelled event can be named as a cause. No two in a stream have the same label.
type Labelled interface{ Label() Label }

// A Consequence is an event that may follow from another in its stream. An empty label means that it does not.
type Consequence interface{ Cause() Label }
