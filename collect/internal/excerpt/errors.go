package excerpt

import (
	"iter"
	"slices"
	"strings"
	"unicode"

	"github.com/inquest/inquest/internal/kube/message"
	"github.com/inquest/inquest/internal/kube/record"
)

const (
	// maxShapes bounds the different errors that are kept of one log. The first firstShapes always stay, as the cause
	// of a failure often comes first. Of the others, the least recently seen is dropped.
	maxShapes, firstShapes = 64, 8
	// maxSamples is how many repeats of an error are kept between its first and its last.
	maxSamples = 3
	// maxUnscrubbed is how many passages may wait to be scrubbed. Each holds its margin in memory until then.
	maxUnscrubbed = 16
	shapeBytes    = 600
)

// errorShape reports whether a line is an error, and returns its shape: the text without the parts that change when the
// error repeats.
func errorShape(said string) (shape string, isError bool) {
	if !message.MayBeError(said) {
		return "", false
	}
	var r record.Record
	for r = range record.Split(said) { // unlike Parse, Split recognises the first line of a traceback
		break
	}
	// Clients often report a failed call as a warning, or at any level with an error field.
	isComplaint := r.Error != "" || r.Level == record.Warning
	if !isComplaint && !r.IsError() && !message.HasErrorLine(said) {
		return "", false
	}
	// A controller's errors about two objects are two errors, even if the names differ only in a digit.
	text := r.Text()
	return r.Field("namespace") + "/" + r.Field("name") + " " + withoutVariables(text[:min(len(text), shapeBytes)]), true
}

// withoutVariables drops the words that have a digit, such as times, IDs and ports. It is much faster than message.Shape.
func withoutVariables(text string) string {
	words := strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	return strings.Join(slices.DeleteFunc(words, func(word string) bool { return strings.ContainsAny(word, "0123456789") }), " ")
}

// repeats are the occurrences of one error.
type repeats struct {
	shape       string
	first, last *passage
	// samples are every stride-th occurrence. The stride doubles whenever there are too many, so they stay evenly spread.
	samples       []*passage
	count, stride int
}

// add counts one more occurrence of an error. It keeps evenly spaced samples: when there are too many, it drops every
// other one and doubles the stride.
func (r *repeats) add(p *passage) {
	r.count++
	r.last = p
	if r.count%r.stride != 0 {
		return
	}
	if r.samples = append(r.samples, p); len(r.samples) > maxSamples {
		var even []*passage
		for i := 1; i < len(r.samples); i += 2 {
			even = append(even, r.samples[i])
		}
		r.samples, r.stride = even, 2*r.stride
	}
}

// errorSet holds examples of the different errors of a log.
type errorSet struct {
	// all begins with the first errors, and goes on in the order in which the others were last seen.
	all []*repeats
	// unscrubbed counts the different errors that were added since the last call of settle.
	unscrubbed int
	cut        bool
}

// add reports whether the error is a new one.
func (s *errorSet) add(shape string, p *passage) bool {
	i := slices.IndexFunc(s.all, func(r *repeats) bool { return r.shape == shape })
	if i < 0 {
		s.all = append(s.all, &repeats{shape: shape, first: p, last: p, stride: 1})
		if s.unscrubbed++; len(s.all) > maxShapes {
			s.dropOne()
		}
		return true
	}
	known := s.all[i]
	if known.last.isScrubbed {
		s.unscrubbed++
	}
	if known.add(p); i >= firstShapes {
		s.all = append(slices.Delete(s.all, i, i+1), known)
	}
	return false
}

func (s *errorSet) dropOne() {
	i := min(firstShapes, len(s.all)/2)
	s.all, s.cut = slices.Delete(s.all, i, i+1), true
}

// settle trims the passages to errorBytes, and scrubs the complete ones so that their margins can be freed. It drops
// repeats before it drops the only example of any error.
func (s *errorSet) settle(scrub func(string) string) {
	s.unscrubbed = 0
	for _, r := range s.all {
		if len(r.samples) > 0 && s.size() > errorBytes {
			r.samples = nil
		}
	}
	for _, r := range s.all {
		if r.first != r.last && s.size() > errorBytes {
			r.first = r.last
		}
	}
	for s.size() > errorBytes && len(s.all) > 2 {
		s.dropOne()
	}
	for p := range s.passages() {
		if p.isComplete {
			p.scrubbed(scrub)
		}
	}
}

func (s *errorSet) size() (bytes int) {
	for p := range s.passages() {
		bytes += p.size()
	}
	return bytes
}

// passages yields each passage once.
func (s *errorSet) passages() iter.Seq[*passage] {
	return func(yield func(*passage) bool) {
		for _, r := range s.all {
			for _, p := range slices.Compact(slices.Concat([]*passage{r.first}, r.samples, []*passage{r.last})) {
				if !yield(p) {
					return
				}
			}
		}
	}
}
