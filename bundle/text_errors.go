package bundle

// TextError is an error in pasted text or a job's log, whichever program printed it.
type TextError struct {
	// Text is the message with its continuation lines, without what the logger adds, such as the time and the level.
	Text  string
	Voice Voice
	Place Place
	// Subject is the object that the record's fields name. Its kind is spelled as in the text.
	Subject Ref
	// LogOf is the pod or workload that the `kubectl logs` above the error names.
	LogOf Ref
	// Command is the target of the last command above the error.
	Command Ref
	// Awaited is the object that a line above says the program was waiting for. Its kind is spelled as in the text.
	Awaited Ref
	// Retried is set if the text goes on to show that the error is over, as by a retry that succeeded.
	Retried bool
	// Waited is set if the tool says that a wait for the subject failed, and Deleting if that wait was for its
	// deletion.
	Waited, Deleting bool
	// Aside is set if the error is incidental: either the text also shows objects that say more, or the error is the
	// answer to a check for something optional.
	Aside bool
	// OfStatus is set if the text is the message of a condition.
	OfStatus bool
	Origin   Origin
}

// Voice is how strongly a text marks something as an error.
type Voice int

// The values of Voice, from weakest to strongest.
const (
	// InProse is a sentence that a person wrote.
	InProse Voice = iota
	// AsWarning is a record that a program logged at a level below error.
	AsWarning
	// InWords is a line with no level, such as "mkdir: permission denied".
	InWords
	AsError
	AsFatal
)

// AnyKind stands in for a kind that a text never gives.
const AnyKind = "Resource"
