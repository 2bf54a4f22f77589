package store

import (
	"crypto/sha256"
	"fmt"
	"path"
	"strings"
	"unicode"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/model/readname"
)

// The names that make up format 1. docs/bundle.md describes them.
const (
	manifestFile = "manifest.json"
	snapshotsDir = "snapshots"

	objectsDir    = "objects"
	nodesDir      = "nodes"
	logsDir       = "logs"
	revisionsFile = "helm-revisions.json"
	nodeUsageFile = "node-usage.json"
	podUsageFile  = "pod-usage.json"
	kindsFile     = "custom-kinds.json"
	testsFile     = "tests.json"
	outputFile    = "output.log"

	logSuffix      = ".log"
	previousSuffix = ".previous"
	// tempPrefix marks a file that is still being written. Readers ignore it.
	tempPrefix = ".inquest-tmp-"
)

// maxNameLength is the longest Kubernetes name, and just fits a file system's 255 bytes.
const maxNameLength = 253

func snapshotPath(name string) string { return path.Join(snapshotsDir, name) }

func objectsPath(resource string) string { return path.Join(objectsDir, fileName(resource, ".json")) }

func nodePath(node string) string { return path.Join(nodesDir, fileName(node, ".txt")) }

func logPath(namespace, pod, container string, previous bool) string {
	suffix := logSuffix
	if previous {
		suffix = previousSuffix + logSuffix
	}
	return path.Join(logsDir, fileName(namespace, ""), fileName(pod, ""), fileName(container, suffix))
}

// parseLogPath is the inverse of logPath. Container names have no dots, so the suffix is unambiguous.
func parseLogPath(file string) (*bundle.Log, bool) {
	stem, isLog := strings.CutSuffix(file, logSuffix)
	stem, previous := strings.CutSuffix(stem, previousSuffix)
	parts := strings.Split(stem, "/")
	if !isLog || len(parts) != 4 || parts[0] != logsDir {
		return nil, false
	}
	return &bundle.Log{Namespace: parts[1], Pod: parts[2], Container: parts[3], Previous: previous}, true
}

// fileOf returns the file, within its snapshot, that holds what a read returned.
func fileOf(read bundle.Read) string {
	switch read.What {
	case readname.HelmStorage:
		return revisionsFile
	case readname.NodeUsage:
		return nodeUsageFile
	case readname.PodUsage:
		return podUsageFile
	case readname.Log, readname.PreviousLog:
		pod, container, _ := strings.Cut(read.Name, "/")
		return logPath(read.Namespace, pod, container, read.What == readname.PreviousLog)
	default:
		return objectsPath(read.What)
	}
}

// fileName turns a name into one path element that artifact stores accept and that cannot leave its folder.
func fileName(name, suffix string) string {
	safe := strings.Map(func(r rune) rune {
		isAlphanumeric := r <= unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r))
		if isAlphanumeric || r == '-' || r == '.' {
			return r
		}
		return '_'
	}, name)
	if safe == "" || safe[0] == '.' {
		safe = "_" + safe
	}
	if room := maxNameLength - len(suffix); len(safe) > room {
		digest := sha256.Sum256([]byte(name))
		mark := fmt.Sprintf("-%x", digest[:4])
		safe = safe[:room-len(mark)] + mark
	}
	return safe + suffix
}

// numbered returns stem, then stem-2, stem-3 and so on, to step around names that are taken.
func numbered(stem string, n int) string {
	if n == 1 {
		return stem
	}
	return fmt.Sprintf("%s-%d", stem, n)
}
