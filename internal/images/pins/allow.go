package pins

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// This file applies the allow list of .inquest.yaml, which accepts a finding for a stated reason.

// allowEntry is one entry of the allow list. line is its place in the file, and used is set once it has allowed
// something.
type allowEntry struct {
	Check  Check  `yaml:"check"`
	Path   string `yaml:"path"`
	Image  string `yaml:"image"`
	Reason string `yaml:"reason"`
	line   int
	used   bool
}

// prepare validates an entry that was read at a line of the file.
func (a *allowEntry) prepare(line int) (err error) {
	a.line, a.Reason = line, strings.TrimSpace(a.Reason)
	switch {
	case a.Reason == "":
		return errors.New("an allow entry needs a reason")
	case a.Check == "" || a.Path == "":
		return errors.New("an allow entry needs a check and a path")
	}
	if a.Path, err = cleanGlob(a.Path); err != nil {
		return err
	}
	return validCheck(a.Check)
}

// allows returns the reason of the first entry that allows a finding, or "". It marks every entry that fits as used.
func (c *config) allows(check Check, name, image string) (reason string) {
	for i := range slices.Backward(c.Allow) {
		entry := &c.Allow[i]
		fitsImage := entry.Image == "" || strings.HasSuffix("/"+image, "/"+entry.Image)
		if entry.Check == check && covers(entry.Path, name) && fitsImage {
			entry.used, reason = true, entry.Reason
		}
	}
	return reason
}

// applyAllowList moves the allowed findings to Allowed, and reports the entries that allow nothing.
func (s *survey) applyAllowList() {
	s.Findings = slices.DeleteFunc(s.Findings, func(f Finding) bool {
		reason := s.config.allows(f.Check, f.Path, f.Image)
		if reason != "" {
			s.Allowed = append(s.Allowed, Allowed{f, reason})
		}
		return reason != ""
	})
	s.Unchecked = slices.DeleteFunc(s.Unchecked, func(gap Unchecked) bool { return s.config.allows(gap.Check, gap.Path, gap.Image) != "" })
	for _, entry := range s.config.Allow {
		// The finding that an entry is for may hide in what could not be checked.
		inDoubt := slices.ContainsFunc(s.Unchecked, func(gap Unchecked) bool {
			hidesWholeTree := gap.Path == "." && (gap.Check == entry.Check || s.tree.sparse)
			isUnreadFile := gap.Check == "" && covers(entry.Path, gap.Path)
			return hidesWholeTree || isUnreadFile
		})
		if !entry.used && s.runs(entry.Check) && !inDoubt {
			s.report(Finding{Check: ObsoleteAllow, Path: s.config.name, Line: entry.line, Text: fmt.Sprintf("%s has no %s finding to allow", entry.Path, entry.Check)})
		}
	}
}
