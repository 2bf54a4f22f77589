package cluster

import (
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/inquest/inquest/analyze/internal/list"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/kube"
	"github.com/inquest/inquest/internal/kube/kinds"
)

// waits indexes the results of commands such as kubectl wait in pasted text. A result overrides the state that the
// same text showed earlier.
type waits struct {
	// last holds the last result for each object, and lastMet the last that was met.
	last, lastMet map[shown]bundle.WaitResult
	// namespaces holds, for each kind and name, the namespaces in which the text shows such an object.
	namespaces map[shown]map[string]bool
	// lastLine holds the last line on which a text shows each kind and name. The entry with no name is the last line
	// that shows any object.
	lastLine map[shown]int
}

// shown identifies an object within one input text.
type shown struct {
	source string
	bundle.Ref
}

func (s shown) inAnyNamespace() shown {
	s.Namespace = ""
	return s
}

// Follows reports whether two records come from the same text, and later is on or after the line of earlier.
func Follows(later, earlier bundle.Origin) bool {
	return later.Source == earlier.Source && later.Line >= earlier.Line
}

// indexWaits matches each result of a kubectl wait with the object that the same file shows.
func (ix *Index) indexWaits() {
	if len(ix.evidence.WaitResults) == 0 {
		return
	}
	w := waits{
		last: map[shown]bundle.WaitResult{}, lastMet: map[shown]bundle.WaitResult{},
		namespaces: map[shown]map[string]bool{}, lastLine: map[shown]int{},
	}
	for o := range ix.evidence.All() {
		if o.Kind == kinds.Event.Name {
			continue
		}
		name, anything := shown{o.Origin.Source, o.Ref()}.inAnyNamespace(), shown{source: o.Origin.Source}
		if w.namespaces[name] == nil {
			w.namespaces[name] = map[string]bool{}
		}
		w.namespaces[name][o.Namespace] = true
		w.lastLine[name], w.lastLine[anything] = max(w.lastLine[name], o.Origin.Line), max(w.lastLine[anything], o.Origin.Line)
	}
	w.assign(ix.evidence.WaitResults)
	ix.waits = w
}

// assign matches each wait result to an object. kubectl prints no namespace, so if several objects share a name, they
// count as ready only once one command has printed a success for each.
func (w waits) assign(results []bundle.WaitResult) {
	type round struct {
		target  shown
		command int
	}
	metLines := map[round]int{}
	for _, result := range results {
		target := shown{result.Origin.Source, result.Target}
		namespaces := w.namespaces[target.inAnyNamespace()]
		if target.Namespace == "" && len(namespaces) > 1 {
			if result.Met {
				metLines[round{target, result.Command}]++
			}
			if !result.Met || metLines[round{target, result.Command}] < len(namespaces) {
				continue
			}
		}
		w.record(target, result)
		if namespaces[""] && len(namespaces) == 1 {
			w.record(target.inAnyNamespace(), result)
		}
	}
}

func (w waits) record(target shown, result bundle.WaitResult) {
	w.last[target] = result
	if result.Met {
		w.lastMet[target] = result
	}
}

func resultAfter(results map[shown]bundle.WaitResult, key Key, origin bundle.Origin) (bundle.WaitResult, bool) {
	target := shown{origin.Source, key.Ref}
	result, found := results[target]
	if loose, ok := results[target.inAnyNamespace()]; ok && loose.Origin.Line > result.Origin.Line {
		result, found = loose, true
	}
	return result, found && Follows(result.Origin, origin)
}

// WaitAfter returns the last wait for an object, if it comes after origin in the same text.
func (ix *Index) WaitAfter(key Key, origin bundle.Origin) (bundle.WaitResult, bool) {
	return resultAfter(ix.waits.last, key, origin)
}

// MetAfter is WaitAfter for the waits that were met.
func (ix *Index) MetAfter(key Key, origin bundle.Origin) (bundle.WaitResult, bool) {
	return resultAfter(ix.waits.lastMet, key, origin)
}

func (ix *Index) becameReady(o *Object) bool {
	result, met := ix.MetAfter(o.Key, o.Origin)
	_, failed := o.JobFailure()
	return met && (result.Command > 0 || !failed) // scripts also wait for a Job to fail
}

// wasReplaced reports whether the record of an unready pod or workload is outdated, because a later wait for its owner
// succeeded.
func (ix *Index) wasReplaced(key Key, record bundle.Object) bool {
	if len(ix.waits.lastMet) == 0 || !key.Row().Is(kinds.Workload) {
		return false
	}
	if _, met := ix.MetAfter(key, *record.Origin); met {
		return false
	}
	unready := (&Object{Key: key, Value: record.Value}).Shortfall() != ""
	if pod, isPod := record.Value.(*bundle.Pod); isPod {
		unready = !kube.PodIsFine(&pod.Status)
	}
	return unready && ix.ownerMetAfter(key, *record.Origin)
}

// eventIsOver reports whether an event is outdated, because a later wait for its object or that object's owner
// succeeded.
func (ix *Index) eventIsOver(about Key, origin bundle.Origin) bool {
	if len(ix.waits.lastMet) == 0 {
		return false
	}
	if _, met := ix.MetAfter(about, origin); met {
		return true
	}
	ownedByNone := about.Row().Is(kinds.Release) || about.Row().Is(kinds.Source) || about.Is(kinds.Node)
	return !ownedByNone && ix.ownerMetAfter(about, origin)
}

// ownerMetAfter reports whether a later wait succeeded for an object's workload or release. The owner is guessed from
// the object's name.
func (ix *Index) ownerMetAfter(key Key, origin bundle.Origin) bool {
	for _, owner := range kube.OwnersByName(key.Row(), key.Name) {
		if _, met := ix.MetAfter(KeyOf(owner.Kind, key.Namespace, owner.Name), origin); met {
			return true
		}
	}
	releases := list.Where(kinds.All(), func(kind *kinds.Kind) bool { return kind.Is(kinds.Release) })
	// The longest name wins, as it does when an owner is guessed.
	for name := key.Name; name != "" && len(name) <= validation.DNS1123SubdomainMaxLength; name = name[:max(strings.LastIndex(name, "-"), 0)] {
		for _, kind := range releases {
			release := KeyOf(kind, key.Namespace, name)
			_, met := ix.MetAfter(release, origin)
			if met || ix.waits.namespaces[shown{origin.Source, release.Ref}.inAnyNamespace()][key.Namespace] {
				return met
			}
		}
	}
	return false
}

// UnansweredWaits returns the waits that timed out, and whose target the text does not show again.
func (ix *Index) UnansweredWaits() []bundle.WaitResult {
	return list.Where(ix.evidence.WaitResults, func(result bundle.WaitResult) bool {
		target := shown{result.Origin.Source, result.Target}
		name := target.inAnyNamespace()
		if name.Name == "" {
			name.Kind = ""
		}
		answered := max(ix.waits.lastLine[name], ix.waits.lastMet[target].Origin.Line) > result.Origin.Line
		return !result.Met && !answered
	})
}
