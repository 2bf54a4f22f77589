package pins

// Check names a kind of finding.
type Check string

// The checks, in the order of a report.
const (
	Unbuilt       Check = "unbuilt"
	DeadTarget    Check = "dead-target"
	Stale         Check = "stale"
	Split         Check = "split"
	Behind        Check = "behind"
	MisleadingTag Check = "misleading-tag"
	Platform      Check = "platform"
	ObsoleteAllow Check = "obsolete-allow"
)

// Checks are those that can be skipped or allowed.
var Checks = []Check{Unbuilt, DeadTarget, Stale, Split, Behind, MisleadingTag, Platform}

// Result is what was found in a repository.
type Result struct {
	Schema   string    `json:"schema"`
	Findings []Finding `json:"findings"`
	// Unchecked lists the questions that have no answer. They are neither findings nor fine.
	Unchecked []Unchecked `json:"unchecked"`
	// Allowed are the findings that the allow list accepts.
	Allowed []Allowed `json:"allowed"`
	Skipped []Check   `json:"skipped"`
	Checked Checked   `json:"checked"`
}

// Checked says how much there was to check.
type Checked struct {
	// Packages counts the folders with an image target.
	Packages int `json:"packages"`
	// Pins counts the references that are first-party or have a digest.
	Pins  int          `json:"pins"`
	Rules []RuleResult `json:"rules"`
}

// RuleResult is the tally of one rule under `pins:`.
type RuleResult struct {
	Name     string `json:"name"`
	Expected string `json:"expected"`
	// Pins counts the matches outside the source, and Behind those that disagree with it.
	Pins   int `json:"pins"`
	Behind int `json:"behind"`
}

// Finding is one thing to fix.
type Finding struct {
	Check Check `json:"check"`
	// Path is the package's folder for unbuilt and stale, and a file otherwise.
	Path string `json:"path"`
	Line int    `json:"line,omitempty"`
	// Image is the repository, without tag or digest.
	Image string `json:"image,omitempty"`
	Text  string `json:"text"`
	// Pins are the references concerned.
	Pins []Pin `json:"pins"`
	// PinnedIn is the commit that introduced a stale digest, or the last release build that gave the same digest again.
	PinnedIn *Commit `json:"pinnedIn,omitempty"`
	// NotShipped changed the image's own inputs since then. The newest is first.
	NotShipped []Commit `json:"notShipped"`
	// MayAffect changed a build context that is wider than the package, such as the repository's root.
	MayAffect []Commit `json:"mayAffect"`
}

// Pin is a reference and where it is written.
type Pin struct {
	Ref  string `json:"ref"`
	Path string `json:"path"`
	Line int    `json:"line"`
}

// Commit is a commit with its author's date.
type Commit struct {
	ID      string `json:"id"`
	Date    string `json:"date"`
	Subject string `json:"subject"`
}

// Unchecked is a question whose answer is unknown. Without a check, it concerns them all.
type Unchecked struct {
	Check Check  `json:"check,omitempty"`
	Path  string `json:"path"`
	Line  int    `json:"line,omitempty"`
	Image string `json:"image,omitempty"`
	Why   string `json:"why"`
}

// Allowed is a finding with the reason why it may stay.
type Allowed struct {
	Finding
	Reason string `json:"reason"`
}
