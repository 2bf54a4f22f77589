package bundle

import (
	"time"

	"github.com/inquest/inquest/internal/secret/digest"
)

// Revision is one entry of Helm's release storage. Its fields are the whole allow-list:
// values, manifests, notes and the chart's files are never written.
type Revision struct {
	Name string `json:"name"`
	// Namespace is where the release installs; StorageNamespace is where Helm keeps its record.
	Namespace        string `json:"namespace"`
	StorageNamespace string `json:"storageNamespace"`
	Version          int    `json:"version"`
	Status           string `json:"status"`
	Description      string `json:"description"`
	Chart            string `json:"chart"`
	ChartVersion     string `json:"chartVersion"`
	AppVersion       string `json:"appVersion,omitempty"`
	// Started is when this attempt began, and Modified when its record last changed.
	Started       time.Time       `json:"started,omitzero"`
	Modified      time.Time       `json:"modified,omitzero"`
	FirstDeployed time.Time       `json:"firstDeployed,omitzero"`
	Objects       []ReleaseObject `json:"objects,omitempty"`
	Hooks         []Hook          `json:"hooks,omitempty"`
	// Values serve to compare runs. They are nil if they are not known.
	Values *digest.Values `json:"digests,omitzero"`
	Origin Origin         `json:"-"`
}

// ReleaseObject is an object that a revision rendered. Its namespace is empty unless the chart set one.
type ReleaseObject struct {
	Ref
	Images []string `json:"images,omitempty"`
}

// Hook is a Helm hook and its last run.
type Hook struct {
	ReleaseObject
	Events    []string  `json:"events"`
	Phase     string    `json:"phase,omitempty"`
	Started   time.Time `json:"started,omitzero"`
	Completed time.Time `json:"completed,omitzero"`
}
