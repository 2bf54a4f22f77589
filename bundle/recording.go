package bundle

import "time"

// Recording gives the cluster as it was at any time while a recorder watched it.
type Recording interface {
	// Span returns when the recorder had first listed the cluster, and when it last heard from it.
	Span() (from, until time.Time)
	// At returns the objects, events and logs as they were at a time, without the test's results or output. Each call
	// decodes all the objects again.
	At(time.Time) *Evidence
	// Lifetimes lists the objects that a test could have created or deleted itself. It leaves out what
	// a controller manages, such as the pods of a Deployment.
	Lifetimes() []Lifetime
}

// Lifetime says when a recorder saw an object come and go. A Helm release has no kind.
type Lifetime struct {
	Ref
	// Created is zero if the object is older than the recording.
	Created time.Time
	// Deleting is when its deletion, or that of its namespace, began. Gone is when it ended. Either may be zero.
	Deleting, Gone time.Time
}

// APIOutage is a time in which the API server did not answer a recorder. End is zero if it never answered again.
type APIOutage struct {
	Start, End time.Time
	// Error is what the recorder got in place of an answer.
	Error  string
	Origin Origin
}
