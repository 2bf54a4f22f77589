// Package settings reads .inquest.yaml.
package settings

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/kube"
)

// Name is the file's usual name.
const Name = ".inquest.yaml"

// File is the content of .inquest.yaml. Only `inquest images pins` reads pins and allow, so it supplies their types.
type File[Pin, Allow any] struct {
	Known        []Known             `yaml:"known"`
	Health       []bundle.HealthRule `yaml:"health"`
	RootTargets  []string            `yaml:"rootTargets"`
	ImageTargets []string            `yaml:"imageTargets"`
	FirstParty   []string            `yaml:"firstParty"`
	Pins         []Pin               `yaml:"pins"`
	Allow        []Allow             `yaml:"allow"`
}

// Known describes a known failure. A match labels the failure, and changes neither the outcome nor an exit status.
type Known struct {
	Match Match  `yaml:"match"`
	Link  string `yaml:"link"`
	Note  string `yaml:"note"`
	// Until is the last day on which the entry applies, such as 2027-03-01.
	Until string `yaml:"until"`
}

// Match selects failures. Every field that is set must match.
type Match struct {
	// Root is NAMESPACE/NAME or NAME.
	Root  string `yaml:"root"`
	Cause string `yaml:"cause"`
	// Test is a regular expression for a failed test's name.
	Test string `yaml:"test"`
	// Text is a regular expression for the root's text, first failure and evidence, or for the test's message.
	Text string `yaml:"text"`
}

// Places holds the YAML node of each entry, so that an error can name the entry's line.
type Places struct{ Known, Health, Pins, Allow []yaml.Node }

// Read parses and validates the file. An unknown key is an error, and errors name the line.
func (f *File[Pin, Allow]) Read(content []byte) (places Places, err error) {
	decoder := yaml.NewDecoder(bytes.NewReader(content))
	decoder.KnownFields(true)
	if err := decoder.Decode(f); errors.Is(err, io.EOF) {
		return places, nil
	} else if err != nil {
		return places, plainly(err)
	}
	if err := expectEnd(decoder); err != nil {
		return places, err
	}
	if err := yaml.Unmarshal(content, &places); err != nil {
		return places, plainly(err)
	}
	for _, entry := range slices.Concat(places.Known, places.Health, places.Pins, places.Allow) {
		if entry.ShortTag() == "!!null" {
			return places, fmt.Errorf("line %d: an empty entry", entry.Line)
		}
	}
	for i, known := range f.Known {
		if err := known.check(); err != nil {
			return places, fmt.Errorf("line %d: %w", places.Known[i].Line, err)
		}
	}
	for i, rule := range f.Health {
		if _, err := kube.HealthRule(rule).Fields(); err != nil {
			return places, fmt.Errorf("line %d: %w", places.Health[i].Line, err)
		}
	}
	return places, nil
}

// UsableHealthRules returns the health rules that can be applied, from a file that has a mistake somewhere.
func UsableHealthRules(content []byte) (rules []bundle.HealthRule) {
	var file struct{ Health []yaml.Node }
	_ = yaml.Unmarshal(content, &file) // Read reports the mistake
	for _, entry := range file.Health {
		var rule bundle.HealthRule
		if entry.Decode(&rule) != nil {
			continue
		}
		if _, err := kube.HealthRule(rule).Fields(); err == nil {
			rules = append(rules, rule)
		}
	}
	return rules
}

func expectEnd(decoder *yaml.Decoder) error {
	for {
		var extra yaml.Node
		if err := decoder.Decode(&extra); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return plainly(err)
		} else if extra.Content[0].Tag != "!!null" {
			return fmt.Errorf("line %d: a second YAML document; put everything in one", extra.Line)
		}
	}
}

func (k Known) check() error {
	for _, pattern := range []string{k.Match.Test, k.Match.Text} {
		if _, err := regexp.Compile(pattern); err != nil {
			return err
		}
	}
	switch _, dateErr := time.Parse(time.DateOnly, k.Until); {
	case k.Match == Match{}:
		return errors.New("match needs a root, a cause, a test or a text, or it would match every failure")
	case k.Match.Test != "" && k.Match.Root != "":
		return errors.New("match has both a root and a test, and no failure is both")
	case k.Link+k.Note == "":
		return errors.New("a known failure needs a link or a note")
	case k.Until != "" && dateErr != nil:
		return fmt.Errorf("until is %q, and not a date such as 2027-03-01", k.Until)
	}
	return nil
}

// keysOf lists the valid keys of each mapping. It is indexed by how the Go type's name ends in the YAML decoder's
// error. "]" is the generic type File.
var keysOf = map[string]string{
	"]":          "rootTargets, imageTargets, firstParty, pins, allow, known, health",
	".Known":     "match, link, note, until",
	".Match":     "root, cause, test, text",
	"HealthRule": "kind, ready, failed, message",
	"pinRule":    "name, pattern, source, sourcePattern, exclude",
	"allowEntry": "check, path, image, reason",
}

// plainly rewords an error of the YAML decoder so that it has no Go type names.
func plainly(err error) error {
	mistakes, isTypeError := errors.AsType[*yaml.TypeError](err)
	if !isTypeError {
		return errors.New(strings.TrimPrefix(err.Error(), "yaml: "))
	}
	text := mistakes.Errors[0]
	line, complaint, _ := strings.Cut(text, ": ")
	if key, _, isUnknown := strings.Cut(strings.TrimPrefix(complaint, "field "), " not found in type "); isUnknown {
		for suffix, keys := range keysOf {
			if strings.HasSuffix(text, suffix) {
				return fmt.Errorf("%s: unknown key %q (known: %s)", line, key, keys)
			}
		}
	}
	switch wanted := text[strings.LastIndexByte(text, ' ')+1:]; {
	case !strings.HasPrefix(complaint, "cannot unmarshal"):
		return errors.New(text)
	case strings.HasPrefix(wanted, "[]"):
		return errors.New(line + ": a list is needed here")
	case wanted == "string" || wanted == "pins.Check":
		return errors.New(line + ": a single value is needed here; quote it if it starts with [ or {")
	}
	return errors.New(line + ": keys with values are needed here")
}
