package message

import "github.com/inquest/inquest/internal/base/lazy"

// What controllers log, in the words of client-go, controller-runtime, kopf and the Java Operator SDK.
var (
	// CannotWatch matches the errors that keep a controller from seeing its objects, or from starting its workers.
	CannotWatch = lazy.Regexp(`(?i)failed to (list|watch)\b|cannot (list|watch) resource|no matches for kind|if kind is a CRD|` +
		`(wait|waiting) for .{0,60}caches? to (be )?sync|unable to sync caches|failed to get informer|(couldn't|could not|unable to|failed to) start (the )?(informer|manager|controller)|` +
		`error (retrieving|initially creating) (resource|lease|leader)|resource \\?"leases\\?"|ListSyncAndWatch failed|watcher for \S+ has failed`)
	// WatchInterrupted matches the end of a watch that the client simply opens again.
	WatchInterrupted = lazy.Regexp(`(?i)too old resource version|very short watch|context canceled|watch ended with|client connection lost`)
	// WorkersStarted matches the line that a controller logs once its caches have synced.
	WorkersStarted = lazy.Regexp(`(?i)\bstart(ing|ed) workers\b|caches (are )?synced|controller started`)
	// Reconciled matches the line that a controller logs after it has handled an object without an error.
	Reconciled = lazy.Regexp(`(?i)\b(successfully (reconciled|synced)|(reconcil\w+|sync\w*) (was )?(succe\w+|completed successfully)|is processed: \d+ succeeded; 0 failed)|(^|: )reconciled\b`)
	// WriteConflict matches the error of a write that lost a race, which a controller retries at once.
	WriteConflict = lazy.Regexp(`the object has been modified|Operation cannot be fulfilled on`)
	// EventNotRecorded matches a controller's failure to write an event, which does not hold up its work.
	EventNotRecorded = lazy.Regexp(`(?i)server rejected event|unable to write event|failed to post an event|\bevents(\.events\.k8s\.io)? is forbidden`)

	// SeeksLease matches the start of a leader election, and gives the Lease's namespace and name if the message has them.
	SeeksLease = lazy.Regexp(`(?i)attempting to acquire leader lease(?: ([-a-z0-9]+/[-a-z0-9.]*[a-z0-9]))?`)
	// WonLease matches the end of a leader election that the program won.
	WonLease = lazy.Regexp(`(?i)successfully acquired lease|became (the )?leader|started leading`)
)
