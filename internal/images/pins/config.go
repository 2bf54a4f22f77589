package pins

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// ConfigName is the file that is read from the repository's folder.
const ConfigName = ".inquest.yaml"

type config struct {
	RootTargets  []string     `yaml:"rootTargets"`
	ImageTargets []string     `yaml:"imageTargets"`
	FirstParty   []string     `yaml:"firstParty"`
	Pins         []pinRule    `yaml:"pins"`
	Allow        []allowEntry `yaml:"allow"`
	// name is the file's path from the repository, or as it was given if it is elsewhere.
	name string
}

var configKeys = strings.NewReplacer(
	"in type pins.config", "(known: rootTargets, imageTargets, firstParty, pins, allow)",
	"in type pins.pinRule", "(known: name, pattern, source, sourcePattern, exclude)",
	"in type pins.allowEntry", "(known: check, path, image, reason)",
)

var (
	unknownKey = regexp.MustCompile(`field (.*) not found`)
	wrongType  = regexp.MustCompile("cannot unmarshal !!\\w+ (?:`.*` )?into (\\S+)")
)

func loadConfig(files *tree, dir, given string) (config, error) {
	c, file := config{name: ConfigName}, filepath.Join(dir, ConfigName)
	if given != "" {
		c.name, file = nameFrom(dir, given), given
	}
	content, err := os.ReadFile(file)
	switch {
	case err == nil:
		err = c.read(content, files)
	case given != "" || !errors.Is(err, fs.ErrNotExist):
		err = errors.Unwrap(err)
	case files.listed(".inquest.yml"):
		err = errors.New("not found, but .inquest.yml is; rename it")
	default:
		err = nil
	}
	if err != nil {
		return c, fmt.Errorf("%s: %w", file, err)
	}
	if len(c.RootTargets) == 0 {
		c.RootTargets = []string{"build"}
	}
	if len(c.ImageTargets) == 0 {
		c.ImageTargets = []string{"image"}
	}
	return c, nil
}

func nameFrom(dir, file string) string {
	absoluteDir, _ := filepath.Abs(dir)
	absoluteFile, _ := filepath.Abs(file)
	if inside, err := filepath.Rel(absoluteDir, absoluteFile); err == nil && filepath.IsLocal(inside) {
		return filepath.ToSlash(inside)
	}
	return file
}

func (c *config) read(content []byte, files *tree) error {
	decoder := yaml.NewDecoder(bytes.NewReader(content))
	decoder.KnownFields(true)
	if err := decoder.Decode(c); errors.Is(err, io.EOF) {
		return nil
	} else if err != nil {
		return plainly(err)
	}
	for {
		var extra yaml.Node
		if err := decoder.Decode(&extra); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return plainly(err)
		} else if extra.Content[0].Tag != "!!null" {
			return fmt.Errorf("line %d: a second YAML document; put everything in one", extra.Line)
		}
	}
	// A second reading gives each entry its line.
	var places struct{ Pins, Allow []yaml.Node }
	if err := yaml.Unmarshal(content, &places); err != nil {
		return plainly(err)
	}
	for _, entry := range slices.Concat(places.Pins, places.Allow) {
		if entry.ShortTag() == "!!null" {
			return fmt.Errorf("line %d: an empty entry", entry.Line)
		}
	}
	for i := range c.Pins {
		if err := c.Pins[i].prepare(files); err != nil {
			return fmt.Errorf("line %d: %w", places.Pins[i].Line, err)
		}
	}
	for i := range c.Allow {
		if err := c.Allow[i].prepare(places.Allow[i].Line); err != nil {
			return fmt.Errorf("line %d: %w", places.Allow[i].Line, err)
		}
	}
	return nil
}

// plainly rids the decoder's complaint of Go's type names.
func plainly(err error) error {
	mistakes, isTypeError := errors.AsType[*yaml.TypeError](err)
	if !isTypeError {
		return errors.New(strings.TrimPrefix(err.Error(), "yaml: "))
	}
	text := unknownKey.ReplaceAllString(configKeys.Replace(mistakes.Errors[0]), `unknown key "$1"`)
	return errors.New(wrongType.ReplaceAllStringFunc(text, func(complaint string) string {
		switch wanted := wrongType.FindStringSubmatch(complaint)[1]; {
		case strings.HasPrefix(wanted, "[]"):
			return "a list is needed here"
		case wanted == "string" || wanted == "pins.Check":
			return "a single value is needed here; quote it if it starts with [ or {"
		}
		return "keys with values are needed here"
	}))
}

func validCheck(check Check) error {
	if !slices.Contains(Checks, check) {
		return fmt.Errorf("there is no check %q; choose from %s", check, list(Checks, "and"))
	}
	return nil
}

// cleanGlob checks a path or glob from the configuration.
func cleanGlob(pattern string) (string, error) {
	if _, err := path.Match(pattern, ""); err != nil || pattern == "" || path.IsAbs(pattern) || strings.Contains(pattern, `\`) {
		return "", fmt.Errorf("%q is not a path or glob from the repository's folder, written with /", pattern)
	}
	if strings.Contains(strings.TrimSuffix(pattern, "/**"), "**") {
		return "", fmt.Errorf("%q: ** is not supported; a folder stands for everything below it", pattern)
	}
	return path.Clean(pattern), nil
}
