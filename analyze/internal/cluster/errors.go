package cluster

import (
	"slices"
	"strings"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/kube/message"
	"github.com/inquest/inquest/internal/kube/record"
)

// searchedForErrors is how much of a log's end is searched for errors.
const searchedForErrors = 4 << 20

// Error is one error of a container's log or of the test's output. Its text has been scrubbed.
type Error struct {
	record.Record
	// Citation quotes it.
	Citation func() Citation
}

// ErrorsInLog returns the errors of one log or of the test's output, which may be nil, in the order of their lines.
func (ix *Index) ErrorsInLog(log *bundle.Log) []*Error {
	if log == nil {
		return nil
	}
	return slices.Clip(ix.errors(log))
}

func (ix *Index) readErrors(log *bundle.Log) (errors []*Error) {
	text := lastBytes(log.Text, searchedForErrors)
	skipped := strings.Count(log.Text[:len(log.Text)-len(text)], "\n")
	for r := range record.Failures(ix.Scrub(text)) {
		r.Line += skipped
		cite := func() Citation { return ix.CiteLine(log, message.Line{Time: r.Time, Text: r.Quotation()}) }
		errors = append(errors, &Error{Record: r, Citation: cite})
	}
	return errors
}

// lastBytes returns the whole lines among the last bytes of a text.
func lastBytes(text string, limit int) string {
	if len(text) > limit {
		_, text, _ = strings.Cut(text[len(text)-limit:], "\n")
	}
	return text
}

// ServiceCalled returns the Service that a client in a namespace called. A Service's full name in the error takes
// precedence. Otherwise host is used, but only if its Service exists.
func (ix *Index) ServiceCalled(host, err, namespace string) (Key, bool) {
	for _, name := range record.Names(record.Record{Message: err}) {
		if name.Role == record.Called {
			return KeyOf(kinds.Service, name.Namespace, name.Name), true
		}
	}
	service, isInCluster := ix.ServiceAt(host, namespace)
	return service, isInCluster && ix.Living(service) != nil
}
