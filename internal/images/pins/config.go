package pins

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/inquest/inquest/internal/settings"
)

// ConfigName is the file that is read from the repository's folder.
const ConfigName = settings.Name

// config is the part of .inquest.yaml that the checks use.
type config struct {
	settings.File[pinRule, allowEntry]
	// name is the file's path from the repository, or as it was given if it is elsewhere.
	name string
}

// loadConfig reads the file that was given, or else the repository's own, which need not exist. It fills in the default
// targets.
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

// nameFrom returns a file's path from dir, or the path as given if the file is outside dir.
func nameFrom(dir, file string) string {
	absoluteDir, _ := filepath.Abs(dir)
	absoluteFile, _ := filepath.Abs(file)
	if inside, err := filepath.Rel(absoluteDir, absoluteFile); err == nil && filepath.IsLocal(inside) {
		return filepath.ToSlash(inside)
	}
	return file
}

func (c *config) read(content []byte, files *tree) error {
	places, err := c.Read(content)
	if err != nil {
		return err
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

func validCheck(check Check) error {
	if !slices.Contains(Checks, check) {
		return fmt.Errorf("there is no check %q; choose from %s", check, list(Checks, "and"))
	}
	return nil
}

// cleanGlob checks a path or glob from the configuration.
func cleanGlob(pattern string) (string, error) {
	isRelative := pattern != "" && !path.IsAbs(pattern) && !strings.Contains(pattern, `\`)
	if _, err := path.Match(pattern, ""); err != nil || !isRelative {
		return "", fmt.Errorf("%q is not a path or glob from the repository's folder, written with /", pattern)
	}
	if strings.Contains(strings.TrimSuffix(pattern, "/**"), "**") {
		return "", fmt.Errorf("%q: ** is not supported; a folder stands for everything below it", pattern)
	}
	return path.Clean(pattern), nil
}
