package cause

import (
	"slices"
	"strings"
	"unicode"

	"github.com/inquest/inquest/analyze/internal/cluster"
	"github.com/inquest/inquest/analyze/internal/list"
	"github.com/inquest/inquest/analyze/internal/when"
	"github.com/inquest/inquest/internal/base/lazy"
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/kube/record"
)

// This file finds what suffers from a LoadBalancer's pending address. Many working clusters have such a Service, so
// it is a fault only if something says that it needs the address.

var (
	saysItWaits  = lazy.Regexp(`(?i)\bwait(s|ed|ing)?\b`)
	namesAddress = lazy.Regexp(`(?i)load.?balancer|(external|ingress|public).?(ip\b|address)`)
	// namesAnyAddress may as well be about the address of a pod or a node.
	namesAnyAddress = lazy.Regexp(`(?i)\bip address`)
	saysItLacks     = lazy.Regexp(`(?i)\b(no|not|without|missing|empty|nil|pending|unassigned|cannot)\b|n't\b|(failed|unable) to (get|find|obtain|determine)`)
	saysItGaveUp    = lazy.Regexp(`(?i)timed? ?out|deadline|g[ai]v(e|ing) up`)
)

// isOverdue reports whether a Service has lacked its address for longer than a cloud takes to provide one.
func (a *Attempt) isOverdue(service *cluster.Object) bool {
	return service.Living() && service.AwaitsAddress() && a.ix.Now().Sub(service.Meta.CreationTimestamp.Time) >= longestProvisioning
}

// isAboutAddressOf reports whether a text is about a Service's address. If mayOmitName is set, "waiting for the load
// balancer" is enough, provided that no other Service lacks an address.
func (a *Attempt) isAboutAddressOf(service *cluster.Object, text string, mayOmitName bool) bool {
	if !namesAddress.MatchString(text) && !namesAnyAddress.MatchString(text) {
		return false
	}
	names := strings.FieldsFunc(text, func(r rune) bool { return r != '-' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	if slices.Contains(names, service.Name) {
		return true
	}
	waitsForABalancer := saysItWaits.MatchString(text) && namesAddress.MatchString(text)
	return mayOmitName && waitsForABalancer && len(list.Where(a.ix.OfKind(kinds.Service), (*cluster.Object).AwaitsAddress)) == 1
}

// whoAwaitsAddress quotes a custom resource or a running container, such as an installer, that needs a Service's
// address. A Gateway does not count, since it only repeats that the address is pending.
func (a *Attempt) whoAwaitsAddress(service *cluster.Object) []cluster.Citation {
	for _, o := range a.ix.Objects() {
		isUnready := o.IsCustom() && o.IsTroubled() && !a.ix.IsHistory(o)
		if isUnready && !o.IsGateway() && a.isAboutAddressOf(service, a.citeResource(o).Text, true) {
			return cited(a.citeResource(o))
		}
	}
	for _, p := range list.Where(a.ix.Pods(), (*cluster.Pod).Living) {
		for _, c := range list.Where(p.Containers, (*cluster.Container).Running) {
			if said := a.citeNeedOfAddress(service, c); said != nil {
				return said
			}
		}
	}
	return nil
}

// lastRecords is how many records at the end of a log count as recent, if they have no time.
const lastRecords = 10

// citeNeedOfAddress quotes a recent record in which a container waits for a Service's address, or fails for lack of it.
// A Ready server must name the Service, because it may be looking after the load balancers of others.
func (a *Attempt) citeNeedOfAddress(service *cluster.Object, c *cluster.Container) []cluster.Citation {
	log, end := a.ix.Log(c, !c.Running()), a.ix.Now()
	if log == nil {
		return nil
	}
	if exit := c.LastExit(); exit != nil && !c.Running() {
		end = when.FirstKnown(exit.FinishedAt.Time, end)
	}
	records := a.ix.Records(log)
	mayOmitName := c.Pod.Unready() || c.Pod.Ancestor(kinds.Job) != nil
	for i, r := range slices.Backward(records) {
		isRecent := end.Sub(r.Time) <= cluster.LongestRetry || r.Time.IsZero() && len(records)-i <= lastRecords
		if isRecent && showsNeed(r) && a.isAboutAddressOf(service, r.Text(), mayOmitName) {
			return cited(a.ix.CiteLogged(cluster.Logged{Record: r, Container: c, Log: log}))
		}
		if r.IsError() && !saysItGaveUp.MatchString(r.Text()) {
			mayOmitName = false // it went on from any earlier wait, and failed on something else
		}
	}
	return nil
}

func showsNeed(r record.Record) bool {
	if saysItWaits.MatchString(r.Text()) {
		return true
	}
	return r.IsError() && (saysItLacks.MatchString(r.Text()) || saysItGaveUp.MatchString(r.Text()))
}

// followAddress goes from a failed container, such as an installer that gave up, to the Service whose address it
// needed. It returns nil if there is none.
func (a *Attempt) followAddress(f *Finding) *Finding {
	pod := a.pod(f.Culprit.Key)
	if pod == nil || !a.isLatest || !f.NamesFault() {
		return nil
	}
	i := slices.IndexFunc(pod.Containers, func(c *cluster.Container) bool { return c.Name == f.Culprit.Container })
	if i < 0 {
		return nil
	}
	for _, service := range list.Where(a.ix.OfKind(kinds.Service), a.isOverdue) {
		said := a.citeNeedOfAddress(service, pod.Containers[i])
		if said == nil {
			continue
		}
		deeper := a.checkLoadBalancer(service).Finding
		deeper.Trail = append(a.stepsTo(pod.Key, cluster.Key{}), Step{service.Key, "it has no address"})
		if !slices.ContainsFunc(deeper.Evidence, func(known cluster.Citation) bool { return known.Text == said[0].Text }) {
			deeper.Evidence = append(deeper.Evidence, said...)
		}
		return deeper
	}
	return nil
}
