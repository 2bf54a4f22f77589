package bundle

import "time"

// TestResult is how a test ended.
type TestResult string

// The ways a test can end.
const (
	TestPassed  TestResult = "passed"
	TestFailed  TestResult = "failed"
	TestSkipped TestResult = "skipped"
)

// Test is one case of a test report.
type Test struct {
	Name string `json:"name"`
	// FullName also has the package or the suite. A verdict uses it for tests that share a Name.
	FullName string     `json:"fullName,omitempty"`
	Status   TestResult `json:"status"`
	// Message says why it failed. Detail is what else the report has on that.
	Message string `json:"message,omitempty"`
	Detail  string `json:"detail,omitempty"`
	// Start and End enclose the test as closely as the report allows. They are zero if it gives no time.
	Start time.Time `json:"start,omitzero"`
	End   time.Time `json:"end,omitzero"`
	// SuiteStart is when its process began, if the test was recorded by itself. What was set up since then is part of the run.
	SuiteStart time.Time `json:"suiteStart,omitzero"`
	Origin     Origin    `json:"-"`
}

// Run identifies the commit and the CI job that a capture comes from. A field is empty if it is not known.
type Run struct {
	Commit  string `json:"commit"`
	Branch  string `json:"branch"`
	Job     string `json:"job"`
	Attempt int    `json:"attempt"`
	URL     string `json:"url"`
}

// HealthRule says how to tell whether a kind of custom resource is ready. docs/compare.md describes the syntax.
type HealthRule struct {
	Kind    string `json:"kind"`
	Ready   string `json:"ready,omitempty"`
	Failed  string `json:"failed,omitempty"`
	Message string `json:"message,omitempty"`
}

// Outage is a time in which a Service that had ready endpoints had none. End is zero if they did not come back.
type Outage struct {
	Service    Ref
	Start, End time.Time
	Origin     Origin
}
