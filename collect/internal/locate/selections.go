package locate

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/inquest/inquest/collect/internal/fetch"
)

// This file works out which clusters the flags ask for.

// selections returns the contexts that --context names, or else the current context of each kubeconfig.
func (f *Finder) selections(selected []*kubeconfig) (selections []Selection) {
	contexts := f.options.Contexts()
	if len(contexts) == 0 {
		for _, k := range selected {
			selections = append(selections, f.currentOf(k))
		}
	}
	for _, context := range contexts {
		holders := slices.DeleteFunc(slices.Clone(selected), func(k *kubeconfig) bool { return k.config.Contexts[context] == nil })
		if len(holders) == 0 {
			holders = selected[:1]
		}
		for _, k := range holders {
			c, err := k.candidate(context)
			c.Name, c.Standing = context, Named
			selections = append(selections, Selection{ID: c.Origin, Candidate: c, Err: err, Flag: "--context " + context})
		}
	}
	return selections
}

// currentOf selects the current context of a kubeconfig.
func (f *Finder) currentOf(k *kubeconfig) Selection {
	var s Selection
	context := k.config.CurrentContext
	if k.isFlag() {
		s.ID, s.Flag = k.id(), "--kubeconfig "+k.given
		s.IsLeftover = strings.ContainsAny(k.given, "*?[") && k.modified.Before(f.began)
	}
	switch {
	case context != "" || k.err != nil:
		s.Candidate, s.Err = k.candidate(context)
	case f.inPod != nil:
		s.Candidate = *f.inPod
	case f.hasLooked || k.isFlag():
		s.Err = fetch.ErrNoCluster
	default:
		// Like kubectl, inquest falls back on the service account of the pod that it runs in.
		if s.Candidate, s.Err = (Candidate{Name: unnamed, Standing: Current}).identified(f.options); s.Err == nil {
			f.inPod = new(s.Candidate)
		}
	}
	if k.isFlag() && (s.Err != nil || IsGeneric(s.Name)) {
		s.Name = strings.TrimSuffix(filepath.Base(k.id()), filepath.Ext(k.id()))
	}
	s.Name = cmp.Or(s.Name, unnamed)
	if f.cameAsCurrent(s.ID, k) {
		s.Standing = Current
	}
	return s
}

// cameAsCurrent reports whether the current context is the one that the run began with. In a file given by
// --kubeconfig, a context also counts if it was already current when it was added, as with `kind create cluster`. An
// existing context that the test switches to does not count.
func (f *Finder) cameAsCurrent(id string, k *kubeconfig) bool {
	current := k.servers[k.config.CurrentContext]
	if f.arrivals[id] == nil {
		f.arrivals[id] = map[string]bool{}
	}
	arrivals := f.arrivals[id]
	wasThere, isFirst := false, true
	for server, cameAsCurrent := range arrivals {
		wasThere, isFirst = wasThere || server == current, isFirst && !cameAsCurrent
	}
	// kubectl config adds a context in several steps, and only then makes it the current one.
	isWritten := !wasThere || isFirst && !f.older[current]
	mayBeTheRuns := !f.hasLooked || k.isFlag() && isWritten
	for _, server := range k.servers {
		if !arrivals[server] {
			arrivals[server] = server == current && mayBeTheRuns
		}
	}
	return arrivals[current]
}
