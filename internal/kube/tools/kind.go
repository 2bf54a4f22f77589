package tools

import (
	"encoding/json"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// Kind describes one of a deployer's kinds. Package kinds makes a row of its table from it.
type Kind struct {
	Group, Name, Plural string
	// Aliases are its short names for kubectl.
	Aliases []string
	// Versions are tried in order. A kind with none is not served by any API.
	Versions []string
	// IsSource is set if it only provides charts or manifests. Every other kind is a release.
	IsSource   bool
	Controller *Controller

	// Kept are the paths that a bundle keeps of it, besides its identity, conditions, states and messages.
	Kept [][]string
	// KeptWhole keeps every field but those that the tool's Secrets drop. It is safe only for a kind with a closed schema.
	KeptWhole bool
	// SecretFields are the fields of a kind that is kept whole in which to look for secrets, as paths below spec.
	SecretFields [][]string
	// Values returns the values that an object deploys. A bundle keeps their digests, so that runs can be compared.
	Values func(object map[string]any) Values
	// IsStale reports whether an object's status describes an earlier spec. It is nil if observedGeneration shows that.
	IsStale func(object map[string]any) bool
	// StaleMark is the field that is set to true in a stale object, because a bundle drops the settings that show it.
	StaleMark []string

	// Assess returns the health of a release. It gets an object, or a merge patch of one, as JSON.
	// Every release kind that an API serves must have it.
	Assess func(object []byte) Health
	// Contents returns the kinds of the objects that a release deploys or waits for.
	Contents func(object []byte) []string
	// Target returns where a release installs.
	Target func(namespace, name string, object []byte) Target

	// AttemptFields are the fields of the status that each retry overwrites. A journal keeps the object as it was at each failure.
	AttemptFields []string
	// Heartbeat is a time in the status that the controller updates even when nothing has changed.
	Heartbeat string
}

// Values are what a release passes to its chart.
type Values struct {
	// Namespace is the one that it installs into.
	Namespace string
	// Documents are in JSON. A later one overrides an earlier one.
	Documents [][]byte
}

// Health is what a release's status says of it. Both Ready and Troubled are false if it says too little.
type Health struct {
	// Ready is set if the release is deployed and well.
	Ready bool
	// Troubled is set if it has failed, or is still on its way.
	Troubled bool
	// FailedAttempt identifies the latest attempt if that failed, so that a retry's failure differs from it. Otherwise it is "".
	FailedAttempt string
	// Errors are those that it reports apart from any attempt, such as a source that does not render.
	Errors []string
	// UninstallFailed is set if its objects could not be removed.
	UninstallFailed bool
}

// Target is where a release installs.
type Target struct {
	// Namespace is "" if the release does not name one.
	Namespace string
	// HelmRelease and HelmNamespace name the record that it manages in Helm's storage, if any.
	HelmRelease, HelmNamespace string
}

// MarkIfStale sets the kind's StaleMark in an object whose status describes an earlier spec.
// Call it before the allow-list, which drops the settings in which the two may differ.
func (k *Kind) MarkIfStale(object map[string]any) {
	if k.HasStaleStatus(object) {
		_ = unstructured.SetNestedField(object, true, k.StaleMark...) // IsStale has just read the parent
	}
}

// HasStaleStatus is IsStale for a kind that may be nil or have no such test.
func (k *Kind) HasStaleStatus(object map[string]any) bool {
	return k != nil && k.IsStale != nil && k.IsStale(object)
}

// Paths puts a parent before each of the fields, which are separated by spaces. Both are written with dots.
func Paths(parent, fields string) (split [][]string) {
	for field := range strings.FieldsSeq(fields) {
		split = append(split, strings.Split(parent+"."+field, "."))
	}
	return split
}

// decode fills in what it can: a field of an unexpected type leaves the rest intact.
func decode[T any](object []byte) (typed T) {
	_ = json.Unmarshal(object, &typed)
	return typed
}

func encode(value any) []byte {
	document, _ := json.Marshal(value) // it was decoded from JSON
	return document
}

func member(value any, path ...string) any {
	object, _ := value.(map[string]any)
	found, _, _ := unstructured.NestedFieldNoCopy(object, path...)
	return found
}

func textAt(object map[string]any, path ...string) string {
	text, _ := member(object, path...).(string)
	return text
}

func mapAt(object map[string]any, path ...string) map[string]any {
	members, _ := member(object, path...).(map[string]any)
	return members
}
