package main

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/inquest/inquest/internal/base/archive"
	"github.com/inquest/inquest/internal/images"
	"github.com/inquest/inquest/internal/images/registry"
)

func splitAtCommas(values []string) (parts []string) {
	for _, value := range values {
		parts = append(parts, strings.Split(value, ",")...)
	}
	return parts
}

// imagesToCheck gathers the images from the arguments and flags. An empty input is an error even if other inputs have
// images, so that a failed `helm template` does not go unnoticed.
func imagesToCheck(c *cli.Context) (mentions []images.Mention, err error) {
	if !c.Args().Present() && !c.IsSet("image") && !c.IsSet("images-from") {
		return nil, errors.New("images check needs a PATH, a reference, or - for standard input")
	}
	var empty []string
	for _, arg := range c.Args().Slice() {
		found, blank, err := imagesInArgument(c, arg)
		if err != nil {
			return nil, err
		}
		if blank {
			return nil, fmt.Errorf("there is no image in %s: it is empty", inputName(arg))
		}
		mentions = append(mentions, found...)
		if len(found) == 0 {
			empty = append(empty, inputName(arg))
		}
	}
	if len(mentions) == 0 && len(empty) > 0 {
		return nil, fmt.Errorf("there is no image in %s", strings.Join(empty, ", "))
	}
	for _, path := range c.StringSlice("images-from") {
		text, err := readInputText(c, path)
		if err != nil {
			return nil, err
		}
		listed, err := images.ReadList(inputName(path), text)
		if err != nil {
			return nil, err
		}
		mentions = append(mentions, listed...)
	}
	for _, ref := range c.StringSlice("image") {
		mentions = append(mentions, images.Mention{Ref: ref})
	}
	return mentions, nil
}

func inputName(path string) string {
	if path == "-" {
		return "stdin"
	}
	return path
}

func readInputText(c *cli.Context, path string) ([]byte, error) {
	if path == "-" {
		return io.ReadAll(archive.Text(c.App.Reader))
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	return io.ReadAll(archive.Text(file))
}

// imagesInArgument returns the images in a file, a folder or a reference. blank is set if the file had no text at all.
func imagesInArgument(c *cli.Context, arg string) (mentions []images.Mention, blank bool, err error) {
	info, err := os.Stat(arg)
	switch {
	case arg == "-" || err == nil && !info.IsDir():
		text, err := readInputText(c, arg)
		if err != nil {
			return nil, false, err
		}
		mentions, err = images.Read(inputName(arg), text)
		return mentions, strings.TrimSpace(string(text)) == "", err
	case err == nil:
		mentions, err = imagesInFolder(c, arg)
		return mentions, false, err
	case errors.Is(err, fs.ErrPermission):
		return nil, false, err
	case !images.LooksLikeReference(arg) || startsInFolder(arg):
		return nil, false, fmt.Errorf("there is no file %q; if it is an image, give it a tag or use --image", registry.Printable(arg))
	}
	return []images.Mention{{Ref: arg}}, false, nil
}

// startsInFolder reports whether an argument begins with a path that exists. It keeps a mistyped path such as
// deploy.prod/ap from being taken for an image on the host deploy.prod.
func startsInFolder(arg string) bool {
	first, rest, _ := strings.Cut(arg, "/")
	_, err := os.Stat(first)
	return err == nil && !strings.Contains(rest, ":")
}

// imagesInFolder reads the YAML and JSON files below a folder. It skips hidden folders, and refuses a chart that has
// not been rendered.
func imagesInFolder(c *cli.Context, folder string) (mentions []images.Mention, err error) {
	// The trailing slash makes WalkDir enter the folder even if it is a symbolic link.
	root := folder + string(filepath.Separator)
	err = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && path != root && strings.HasPrefix(entry.Name(), "."):
			return fs.SkipDir
		case entry.Name() == "Chart.yaml":
			return fmt.Errorf("%[1]s is a chart, so render it first: helm template %[1]s | inquest images check -", filepath.Dir(path))
		case entry.IsDir() || !slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(path))):
			return nil
		}
		found, _, err := imagesInArgument(c, path)
		mentions = append(mentions, found...)
		return err
	})
	return mentions, err
}
