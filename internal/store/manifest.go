// Package store reads and writes bundles on disk: the manifest, snapshots, and the folders of journals.
package store

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/inquest/inquest/bundle"
)

// formatVersion is the on-disk format that this package writes, and the newest that it reads.
const formatVersion = 1

// ErrNewerFormat is returned for a bundle that only a later release can read.
var ErrNewerFormat = errors.New("written in a newer bundle format")

// Manifest is the table of contents of a bundle.
type Manifest struct {
	FormatVersion int `json:"formatVersion"`
	// ToolVersion is the release of inquest that last wrote to the bundle.
	ToolVersion string `json:"toolVersion"`
	// Snapshots are in the order in which they were started.
	Snapshots []Snapshot `json:"snapshots"`
	// Journals are the recordings, in the same order.
	Journals []Journal `json:"journals,omitempty"`
}

// Snapshot describes one capture of a cluster.
type Snapshot struct {
	// Name is the snapshot's folder under snapshots/.
	Name  string `json:"name"`
	Label string `json:"label,omitempty"`
	// Time is when the capture started.
	Time    time.Time `json:"time"`
	Cluster Cluster   `json:"cluster"`
	// Group is set if the run has several clusters. In all their snapshots, it is the name of the first snapshot.
	Group string `json:"group,omitempty"`
	// Member says which of the run's clusters this is, also if the cluster no longer answered.
	Member *Member `json:"member,omitempty"`
	// Journal names the recording that this snapshot completes, if any.
	Journal string `json:"journal,omitempty"`
	// TestStatus is the test's exit status, or nil if it is not known.
	TestStatus *int `json:"testStatus"`
	// Run describes the CI job and the commit. It is nil if neither is known.
	Run *bundle.Run `json:"run,omitempty"`
	// Health holds the user's rules, so that the snapshot is judged the same anywhere.
	Health []bundle.HealthRule `json:"health,omitempty"`
	// KeepSpecs is set if the collector was told to keep specs.
	KeepSpecs bool `json:"keepSpecs,omitempty"`
	// Complete means that the collector ran to its end, not that every read succeeded.
	Complete bool          `json:"complete"`
	Reads    []bundle.Read `json:"reads"`
	// LogsLeftOut counts the logs of Ready pods that were not collected, for lack of budget, time or RBAC permission.
	LogsLeftOut int `json:"logsLeftOut,omitempty"`
	// SecretsUnread says why some Secrets could not be read. Their values may then be unmasked in the logs.
	SecretsUnread string `json:"secretsUnread,omitempty"`
	// Named holds the Read.What of each kind that the user asked for by name.
	Named []string `json:"named,omitempty"`
}

// Cluster identifies a cluster. A field is empty if it could not be read.
type Cluster struct {
	Version string `json:"version,omitempty"`
	// UID is that of the kube-system namespace.
	UID string `json:"uid,omitempty"`
}

// IsManifest reports whether data is the manifest of a bundle, in this format or a newer one.
func IsManifest(data []byte) bool {
	_, ok := manifestVersion(data)
	return ok
}

// manifestVersion reads only the two fields that every format, present or future, must keep.
func manifestVersion(data []byte) (int, bool) {
	var head struct {
		FormatVersion int     `json:"formatVersion"`
		ToolVersion   *string `json:"toolVersion"`
	}
	err := json.Unmarshal(data, &head)
	return head.FormatVersion, err == nil && head.FormatVersion > 0 && head.ToolVersion != nil
}

func parseManifest(data []byte) (Manifest, error) {
	version, ok := manifestVersion(data)
	if !ok {
		return Manifest{}, fmt.Errorf("%s is damaged, or is not the manifest of a bundle", manifestFile)
	}
	if version > formatVersion {
		return Manifest{}, fmt.Errorf("%w (%d; this inquest reads up to %d): upgrade inquest", ErrNewerFormat, version, formatVersion)
	}
	var manifest Manifest
	if err := json.Unmarshal(data, &manifest); err != nil {
		return Manifest{}, fmt.Errorf("%s is damaged: %w", manifestFile, err)
	}
	return manifest, nil
}

// SnapshotNamed returns the snapshot with that name, or the last one if the name is empty.
func (m Manifest) SnapshotNamed(name string) (Snapshot, error) {
	for _, snapshot := range slices.Backward(m.Snapshots) {
		if name == "" || snapshot.Name == name {
			return snapshot, nil
		}
	}
	if name == "" {
		return Snapshot{}, errors.New("the bundle has no snapshot")
	}
	return Snapshot{}, fmt.Errorf("the bundle has no snapshot named %q", name)
}
