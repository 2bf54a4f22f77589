package main

import (
	"errors"
	"fmt"
	"regexp"

	"github.com/urfave/cli/v2"

	"github.com/inquest/inquest/internal/app/workflow"
)

// checkOut returns an error if --out is missing or is "-".
func checkOut(c *cli.Context) error {
	switch c.String("out") {
	case "":
		return fmt.Errorf("%s needs --out PATH, a folder or a .tar.gz", c.Command.Name)
	case "-":
		return errors.New("--out cannot be -: a bundle is not written to standard output; name a folder or a .tar.gz")
	}
	return nil
}

var fileExtension = regexp.MustCompile(`(?i)\.(zip|tar|t?gz|t?xz|t?bz2|t?zst|7z|json|ya?ml|html|xml|md|txt|log)$`)

// warnOfFolder warns if --out looks like a file's name, such as e2e.zip, but will be created as a folder.
func warnOfFolder(c *cli.Context) {
	out := c.String("out")
	if _, isArchive := workflow.ArchiveStem(out); !isArchive && fileExtension.MatchString(out) {
		warn(c, fmt.Sprintf("--out %s makes a folder; only a name that ends in .tar.gz or .tgz makes an archive", out))
	}
}
