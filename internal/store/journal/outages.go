package journal

import (
	"encoding/json"
	"slices"

	discoveryv1 "k8s.io/api/discovery/v1"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/kube/kinds"
)

// sliceState says whether one EndpointSlice of a Service had a ready endpoint from an entry on.
type sliceState struct {
	*entry
	service bundle.Ref
	slice   *history
	serves  bool
}

// outages returns the periods before cut in which a Service had lost its last ready endpoint. If the EndpointSlice was
// deleted soon afterwards, that was a teardown and not an outage.
func (r *recorded) outages(cut *entry) (outages []bundle.Outage) {
	var states []sliceState
	for _, h := range r.histories {
		if h.kind() == kinds.EndpointSlice {
			states = append(states, h.sliceStates(cut)...)
		}
	}
	slices.SortFunc(states, func(a, b sliceState) int { return a.line - b.line })
	serving, open := map[bundle.Ref]map[*history]bool{}, map[bundle.Ref]int{}
	for _, state := range states {
		if serving[state.service] == nil {
			serving[state.service] = map[*history]bool{}
		}
		slicesServing := serving[state.service]
		wasServed := len(slicesServing) > 0
		if delete(slicesServing, state.slice); state.serves {
			slicesServing[state.slice] = true
		}
		if i, isOut := open[state.service]; isOut && state.serves {
			outages[i].End = state.Time
			delete(open, state.service)
		} else if wasServed && len(slicesServing) == 0 && !state.slice.goesSoonAfter(state.entry) {
			open[state.service] = len(outages)
			outages = append(outages, bundle.Outage{Service: state.service, Start: state.Time, Origin: bundle.Origin{Source: r.source(), Seen: state.Time}})
		}
	}
	return outages
}

func (h *history) goesSoonAfter(e *entry) bool {
	return h.deleted != nil && h.deleted.Time.Sub(e.Time) < preludePause
}

// sliceStates returns, for each state of an EndpointSlice, whether it had a ready endpoint. A deleted slice has none.
func (h *history) sliceStates(cut *entry) (states []sliceState) {
	// Each patch is decoded over the last state. It replaces the list of endpoints as a whole.
	var slice discoveryv1.EndpointSlice
	var service bundle.Ref
	isReady := func(endpoint discoveryv1.Endpoint) bool {
		return endpoint.Conditions.Ready == nil || *endpoint.Conditions.Ready
	}
	for _, state := range h.statesBefore(cut, false) {
		if json.Unmarshal(state.Object, &slice) != nil {
			return nil
		}
		service = bundle.Ref{Kind: kinds.Service.Name, Namespace: h.namespace, Name: slice.Labels[discoveryv1.LabelServiceName]}
		states = append(states, sliceState{state, service, h, slices.ContainsFunc(slice.Endpoints, isReady)})
	}
	if !h.goneAt(cut).IsZero() {
		states = append(states, sliceState{h.deleted, service, h, false})
	}
	return states
}
