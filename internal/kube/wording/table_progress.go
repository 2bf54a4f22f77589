package wording

// This file has the rows that say how an attempt went. Like those of table_details.go, they name no cause.

// What any program says.
var (
	WillRetry = detail(`(?i)\bretrying\b`, `(?i)will (?:retry|try again)`, `(?i)trying again`)
	// Worked is a step that ended well.
	Worked      = detail(`(?i)\bconnected\b`, `(?i)\bsucceeded\b`, `(?i)\bsuccessful(?:ly)?\b`, `(?i)connection established`, `(?i)listening on`)
	NotYetReady = detail(`(?i)\bnot (?:yet )?(?:ready|available|running)`, `(?i)\bis (?:still )?pending`)
	// KubectlUnanswered is kubectl's own way to say that it did not reach the API server.
	KubectlUnanswered = detail(`^The connection to the server `, `^Unable to connect to the server`, `couldn't get current server API group list`)
)

// What Flux's controllers log about an object.
var (
	FluxGaveUp  = detail(`exceeded maximum retries`, `^release is in a failed state`)
	FluxInSync  = detail(`^release in-sync with desired state$`)
	FluxFetched = detail(`(?i)^(?:reconciliation finished|stored artifact|artifact up-to-date|no changes since last|pulled '|packaged '|fetched revision)`)
)
