// Package synthetic makes Flux installs of any size, for tests and benchmarks. For each release there are
// six edges, five pods and a hundred events, and a node for every twenty.
package synthetic

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"time"
)

// Fault is how an install ends.
type Fault int

const (
	// Green has every release Ready.
	Green Fault = iota
	// OneRoot has the first release crash, and all others wait for it.
	OneRoot
	// ManyRoots has no dependencies in effect: every release failed on an image of its own.
	ManyRoots
)

// Install describes what to make. The same description gives the same objects.
type Install struct {
	Releases int
	Fault    Fault
	// Chain makes each release depend on the one before it and no other.
	Chain bool
}

const (
	edgesEach, podsEach, eventsEach = 6, 5, 100
	releasesPerNode                 = 20
)

var start = time.Date(2026, time.January, 2, 3, 0, 0, 0, time.UTC)

func at(seconds int) string {
	return start.Add(time.Duration(seconds) * time.Second).Format(time.RFC3339)
}

// Objects returns the objects as JSON, by the plural of their kind. An API server accepts them.
func (in Install) Objects() map[string][]string {
	objects := map[string][]string{}
	nodes := max(in.Releases/releasesPerNode, 1)
	for i := range nodes {
		objects["nodes"] = append(objects["nodes"], node(i))
	}
	random := rand.New(rand.NewPCG(1, 2))
	for i := range in.Releases {
		r := release{index: i, dependsOn: in.dependencies(i, random), nodes: nodes}
		switch {
		case in.Fault == ManyRoots:
			r.state = cannotPull
		case in.Fault == OneRoot && i == 0:
			r.state = crashing
		case in.Fault == OneRoot:
			r.state = blocked
		}
		r.addTo(objects)
	}
	return objects
}

func (in Install) dependencies(i int, random *rand.Rand) (earlier []int) {
	switch {
	case i == 0 || in.Fault == ManyRoots:
		return nil
	case in.Chain:
		return []int{i - 1}
	}
	for len(earlier) < min(i, edgesEach) {
		if j := random.IntN(i); !slices.Contains(earlier, j) {
			earlier = append(earlier, j)
		}
	}
	return earlier
}

// List joins objects into one document, indented as kubectl does it.
func List(objects []string) []byte {
	list := bytes.NewBufferString("{\n    \"apiVersion\": \"v1\",\n    \"kind\": \"List\",\n    \"items\": [")
	for i, object := range objects {
		if i > 0 {
			list.WriteByte(',')
		}
		list.WriteString("\n        ")
		if err := json.Indent(list, []byte(object), "        ", "    "); err != nil {
			panic(fmt.Sprintf("%v in %s", err, object))
		}
	}
	list.WriteString("\n    ]\n}\n")
	return list.Bytes()
}

// WriteDump writes a file for each kind into dir, as kubectl get -A -o json would.
func (in Install) WriteDump(dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	for resource, objects := range in.Objects() {
		if err := os.WriteFile(filepath.Join(dir, resource+".json"), List(objects), 0o600); err != nil {
			return err
		}
	}
	return nil
}
