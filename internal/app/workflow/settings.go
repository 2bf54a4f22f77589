package workflow

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/inquest/inquest/analyze"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/model/analysis"
	"github.com/inquest/inquest/internal/settings"
)

// Settings holds the parts of .inquest.yaml that affect a verdict.
type Settings struct {
	Known  []analysis.KnownFailure
	Health []bundle.HealthRule
}

// LoadSettings reads the given file, or else .inquest.yaml if there is one.
// With an error it still returns the health rules that are usable, for the commands that must go on.
func LoadSettings(given string) (Settings, error) {
	path := cmp.Or(given, settings.Name)
	content, err := os.ReadFile(path)
	if given == "" && errors.Is(err, fs.ErrNotExist) {
		return Settings{}, nil
	} else if err != nil {
		return Settings{}, err
	}
	var file settings.File[yaml.Node, yaml.Node]
	places, err := file.Read(content)
	if err != nil {
		return Settings{Health: settings.UsableHealthRules(content)}, fmt.Errorf("%s: %w", path, err)
	}
	loaded := Settings{Health: file.Health}
	for i, entry := range file.Known {
		known := knownFailure(entry)
		if !isCause(known.Cause) {
			return Settings{Health: file.Health}, fmt.Errorf("%s: line %d: there is no cause %q", path, places.Known[i].Line, known.Cause)
		}
		loaded.Known = append(loaded.Known, known)
	}
	return loaded, nil
}

func isCause(code string) bool {
	return code == "" || slices.Contains(analyze.Internal(analysis.Key).Codes(), code)
}

// knownFailure compiles an entry whose patterns and date File.Read has checked.
func knownFailure(entry settings.Known) analysis.KnownFailure {
	pattern := func(text string) *regexp.Regexp {
		if text == "" {
			return nil
		}
		return regexp.MustCompile(text)
	}
	until, _ := time.Parse(time.DateOnly, entry.Until) // zero if there is none
	return analysis.KnownFailure{
		Link: entry.Link, Note: entry.Note, Until: until,
		Root: entry.Match.Root, Cause: entry.Match.Cause, Test: pattern(entry.Match.Test), Text: pattern(entry.Match.Text),
	}
}
