package main

import (
	"errors"
	"os"
	"runtime/debug"
	"strings"

	"github.com/urfave/cli/v2"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/inquest/inquest/internal/base/archive"
)

// Soft limits, at which the garbage collector works harder instead of letting the heap grow.
const (
	analysisMemory = 800 << 20
	recorderMemory = 64 << 20
	// furtherClusterMemory is added to recorderMemory for each cluster after the first.
	furtherClusterMemory = 12 << 20
	// runMemory is the limit for inquest run. It has room for the output that --keep-output holds.
	runMemory = 24 << 20
)

const (
	maxMemoryName = "max-memory"
	leastMemory   = 256 << 20
)

func maxMemoryFlag() cli.Flag {
	return &cli.StringFlag{
		Name: maxMemoryName, Value: "1Gi", Usage: "take up to `SIZE` to read a run; every limit on an input's size is in proportion",
		Action: func(c *cli.Context, _ string) error {
			if maxMemory(c) < leastMemory {
				return errors.New("--" + maxMemoryName + " needs a size of at least 256Mi, such as 4Gi")
			}
			return nil
		},
	}
}

// maxMemory returns the value of --max-memory, or zero if that is not a size.
func maxMemory(c *cli.Context) archive.Memory {
	size, _ := resource.ParseQuantity(strings.TrimSuffix(c.String(maxMemoryName), "B"))
	return archive.Memory(size.Value())
}

// limitMemory sets the soft memory limit, unless the user has set GOMEMLIMIT.
func limitMemory(bytes int64) {
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(bytes)
	}
}
