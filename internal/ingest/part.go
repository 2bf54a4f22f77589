package ingest

import (
	"path"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/kube/kinds"
)

// A part is evidence of at most one cluster: a capture that has been read, or several that have been merged.
type part struct {
	*bundle.Evidence
	// main is the capture that the part is ranked by, and captures are all that are in it.
	main     *capture
	captures []*capture
	// path is the input's path, followed by the place of main in it.
	path string
	// paths holds the path of every part that was merged into this one.
	paths []string
	// isContext marks a part for one of several kubeconfig contexts that appear in the same text.
	isContext bool
	// isUnreadable marks a capture that could not be opened, whose evidence is only a gap.
	isUnreadable bool

	// contents is worked out on first use, so a run of one capture does not pay for it.
	contents func() *contents
}

// contents is an index of a part's objects and lists, used to compare it with other parts.
type contents struct {
	// objects leaves out events, which show no state.
	objects map[objectName]bundle.Object
	byUID   map[types.UID]bundle.Object
	// mentioned holds the UIDs that owner references and events point to.
	mentioned map[types.UID]bool
	// held has an entry for each kind and namespace with an object, and listed one for each list that succeeded.
	held, listed map[scope]bool
	lastActivity time.Time
}

type objectName struct {
	group string
	bundle.Ref
}

// A scope is one kind in one namespace. An empty namespace stands for all.
type scope struct{ what, namespace string }

func newPart(evidence *bundle.Evidence, main *capture, path string) *part {
	return &part{
		Evidence: evidence, main: main, captures: []*capture{main}, path: path, paths: []string{path},
		contents: sync.OnceValue(func() *contents { return newContents(evidence) }),
	}
}

func newContents(e *bundle.Evidence) *contents {
	c := &contents{
		objects: map[objectName]bundle.Object{}, byUID: map[types.UID]bundle.Object{}, mentioned: map[types.UID]bool{},
		held: map[scope]bool{}, listed: map[scope]bool{}, lastActivity: lastActivity(e),
	}
	for object := range e.All() {
		if event, isEvent := object.Value.(*bundle.Event); isEvent {
			c.mentioned[event.InvolvedObject.UID] = true
			continue
		}
		c.objects[objectName{object.Group, object.Ref()}] = object
		what := kinds.ReadOf(object.Group, object.Kind)
		c.held[scope{what, object.Namespace}], c.held[scope{what, ""}] = true, true
		if object.UID != "" {
			c.byUID[object.UID] = object
		}
		for _, owner := range object.OwnerReferences {
			c.mentioned[owner.UID] = true
		}
	}
	for _, read := range e.Reads {
		if read.Outcome == bundle.OK && read.Name == "" {
			c.listed[scope{read.What, read.Namespace}] = true
		}
	}
	return c
}

// partsOf returns the part of a capture, followed by one for each cluster that its text shows.
func partsOf(evidence *bundle.Evidence, c *capture, inputPath string) []*part {
	at := path.Join(inputPath, c.place)
	if c.place == path.Base(inputPath) {
		at = inputPath // the input is this one file
	}
	own := *evidence
	own.Clusters = nil
	parts := []*part{newPart(&own, c, at)}
	for _, cluster := range evidence.Clusters {
		context := newPart(cluster, c, at)
		context.isContext = true
		parts = append(parts, context)
	}
	return parts
}

// isText reports whether the part has no objects from an API server, by which its cluster could be identified.
func (p *part) isText() bool {
	return p.isContext || p.main.format == formatText || slices.Contains([]rank{rankJobLog, rankLogs}, p.main.rank)
}

func (p *part) isDump() bool { return p.main.format == formatDump }

func (p *part) showsObjects() bool { return size(p.Evidence) > len(p.Waiters) }

func (p *part) hasFailedTest() bool {
	isFailed := func(test *bundle.Test) bool { return test.Status == bundle.TestFailed }
	return p.main.failed || hasFailedStatus(p.Evidence) || slices.ContainsFunc(p.Tests, isFailed)
}

func (p *part) isDated() bool { return p.Time.After(bundle.Undated) }

// timeAfter returns how long after b the part a was captured. Unless both say when that was, it compares the last times that they mention.
func timeAfter(a, b *part) time.Duration {
	if a.isDated() && b.isDated() {
		return a.Time.Sub(b.Time)
	}
	return a.contents().lastActivity.Sub(b.contents().lastActivity)
}

// mergeParts merges parts of one cluster. The first is the main one.
func mergeParts(parts []*part) *part {
	if len(parts) == 1 {
		return parts[0]
	}
	var evidence []*bundle.Evidence
	var captures []*capture
	var paths []string
	for _, p := range parts {
		evidence, captures = append(evidence, p.Evidence), append(captures, p.captures...)
		paths = append(paths, p.paths...)
	}
	first := parts[0]
	merged := newPart(mergeRun(evidence), first.main, first.path)
	merged.captures, merged.isContext, merged.isUnreadable = captures, first.isContext, first.isUnreadable
	merged.paths = paths
	return merged
}

// sharedPrefix returns the length of the common prefix of two paths. It counts bytes and not folders, so that
// host-pods.json is close to host-events.json.
func sharedPrefix(a, b string) int {
	n := 0
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	return n
}
