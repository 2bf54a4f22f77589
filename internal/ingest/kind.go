package ingest

import "github.com/inquest/inquest/bundle"

// kindLogs finds the output of kind export logs. It has no objects, so its logs are left for the pods of another capture.
type kindLogs struct{}

func (kindLogs) find(input tree) (captures []*capture) {
	for _, t := range input.holding("kind-version.txt") {
		// kind writes only the nodes' folders. CI jobs often save other dumps beside them.
		c := newCapture("kind", t.root, rankLogs, func() *bundle.Evidence { return &bundle.Evidence{} })
		c.owns = []string{}
		for _, node := range t.holding("kubelet.log", "serial.log", "inspect.json") {
			c.owns = append(c.owns, node.root)
		}
		captures = append(captures, c)
	}
	return captures
}
