package images

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"time"
)

const stateVersion = 1

// State is what drift keeps between runs. Its JSON is a stored format.
type State struct {
	Version int `json:"version"`
	// Failures is by full reference.
	Failures map[string]streak `json:"failures"`
	// Manifests is a cache, by digest.
	Manifests map[string]manifest `json:"manifests"`
}

// streak is a series of runs that could not check an image.
type streak struct {
	Count     int       `json:"count"`
	Since     time.Time `json:"since"`
	LastError string    `json:"lastError"`
}

// LoadState reads the state, or returns an empty one if there is no file. A damaged file is an error, since starting
// again would hide the failures that it counts.
func LoadState(path string) (*State, error) {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return &State{Version: stateVersion, Failures: map[string]streak{}}, nil
	} else if err != nil {
		return nil, fmt.Errorf("reading the state file: %w", err)
	}
	var state State
	err = json.Unmarshal(data, &state)
	if state.Version > stateVersion {
		return nil, fmt.Errorf("the state file %s has version %d, and this inquest reads only version %d; upgrade inquest", path, state.Version, stateVersion)
	}
	if err == nil {
		err = state.validate()
	}
	if err != nil {
		return nil, fmt.Errorf("the state file %s is damaged: %w; delete it to count from zero", path, err)
	}
	return &state, nil
}

func (s *State) validate() error {
	if s.Version != stateVersion || s.Failures == nil {
		return errors.New(`it has no "version" or no "failures"`)
	}
	for _, streak := range s.Failures {
		if streak.Count < 1 {
			return errors.New("a count is below 1")
		}
	}
	return nil
}

// Save replaces the file in one step, so that a run that is killed leaves the old state.
func (s *State) Save(path string) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	if err := s.replace(path); err != nil {
		return fmt.Errorf("writing the state file %s: %w", path, err)
	}
	return nil
}

// replace writes the state under a temporary name and renames it, so that a crash cannot leave half a file.
func (s *State) replace(path string) error {
	data, err := json.MarshalIndent(s, "", "  ")
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	file, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+".*")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(file.Name()) }()
	_, err = file.Write(append(data, '\n'))
	// Group access lets the next pod read it under another user id.
	if err := errors.Join(err, file.Chmod(0o640), file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}

// count adds this run to the streaks, and shows them in the report. Any answer about an image ends its streak. So does
// its leaving the cluster, unless part of the cluster could not be read.
func (s *State) count(report *Report, now time.Time) {
	before := s.Failures
	s.Failures = map[string]streak{}
	if len(report.Gaps) > 0 {
		maps.Copy(s.Failures, before)
	}
	for i := range report.Images {
		image := &report.Images[i]
		key := canonical(image.Ref)
		if !image.Status.Unchecked() {
			delete(s.Failures, key)
			continue
		}
		streak, continued := before[key]
		if !continued {
			streak.Since = now.UTC().Truncate(time.Second)
		}
		streak.Count++
		streak.LastError = string(image.Status) + " at " + image.Endpoint
		s.Failures[key], image.Failures = streak, streak.Count

		summary := fmt.Sprintf("unresolved %d times in a row, since %s", streak.Count, streak.Since.Format(time.RFC3339))
		if streak.Count == 1 {
			summary = "unresolved for the first time"
		}
		if streak.Count < report.Threshold {
			summary += fmt.Sprintf("; fails at %d in a row", report.Threshold)
		}
		image.Details = append(image.Details, summary)
	}
}
