package cluster

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/inquest/inquest/analyze/internal/list"
	"github.com/inquest/inquest/analyze/internal/when"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/base/lazy"
	"github.com/inquest/inquest/internal/kube"
	"github.com/inquest/inquest/internal/kube/message"
	"github.com/inquest/inquest/internal/kube/record"
)

// This file reads a controller's log: which of its errors are about a resource, and which it has recovered from.

// Records returns the records at the end of a log, redacted. The slice must not be changed.
func (ix *Index) Records(log *bundle.Log) []record.Record { return ix.programs.records(log) }

// Logged is a record with the container that wrote it.
type Logged struct {
	record.Record
	Container *Container
	Log       *bundle.Log
}

// CiteLogged quotes a record.
func (ix *Index) CiteLogged(l Logged) Citation {
	return ix.CiteLine(l.Log, message.Line{Time: l.Time, Text: l.Text()})
}

// LoggedBy returns the records of some pods that pass a test, oldest first. The log of an instance that has been
// replaced counts only if its container is crashing.
func (ix *Index) LoggedBy(pods []*Pod, keep func(record.Record) bool) (all []Logged) {
	for _, p := range pods {
		for _, log := range slices.Backward(ix.Logs(p)) {
			i := slices.IndexFunc(p.Containers, func(c *Container) bool { return c.Name == log.Container || log.Container == "" })
			if i < 0 || log.Previous && !ix.Crashing(p.Containers[i]) {
				continue
			}
			for _, r := range ix.Records(log) {
				if keep(r) {
					all = append(all, Logged{r, p.Containers[i], log})
				}
			}
		}
	}
	slices.SortStableFunc(all, func(a, b Logged) int { return a.Time.Compare(b.Time) })
	return all
}

// isKindWord reports whether a word stands for the kind in a log, as "widgets" and "widget-controller" do for Widget.
func (k Key) isKindWord(word string) bool {
	word = strings.ToLower(strings.NewReplacer("-", "", "_", "").Replace(word))
	plural, _, _ := strings.Cut(k.Read(), ".")
	kind := strings.ToLower(k.Kind)
	return word == plural || strings.TrimSuffix(strings.TrimSuffix(word, "controller"), "reconciler") == kind
}

// kindOfController returns the kind and group that a record's fields say its controller is for.
func kindOfController(r record.Record) (kind, group string) {
	return r.Field("controllerKind", "reconciler kind"), r.Field("controllerGroup", "reconciler group")
}

// isOfController reports whether a record shows that its program reconciles a kind, or tries to.
func isOfController(r record.Record, kind Key) bool {
	if named, group := kindOfController(r); named != "" {
		return named == kind.Kind && (group == "" || group == kind.Group)
	}
	if name := r.Field("controller", "reconciler"); name != "" && kind.isKindWord(name) {
		return true
	}
	text := r.Text()
	namesKind := strings.Contains(text, kind.Read()) || strings.Contains(text, kind.Group) && strings.Contains(text, kind.Kind)
	return namesKind && cannotWatch(r)
}

// cannotWatch reports whether a record is an error that keeps a controller from seeing its objects.
// Older versions of client-go log that as a warning.
func cannotWatch(r record.Record) bool {
	if r.Level == record.Info && r.Error == "" {
		return false
	}
	text := r.Text()
	return message.CannotWatch.MatchString(text) && !message.WatchInterrupted.MatchString(text)
}

var (
	namePart = lazy.Regexp(`[A-Za-z0-9](?:[-A-Za-z0-9.]*[A-Za-z0-9])?`)
	// qualifiedName matches "[shop/orders]" and "Widget(shop/orders)", but no path or URL.
	qualifiedName = lazy.Regexp(`(?:^|[\s\[("'=])([-a-z0-9]+)/([-a-z0-9.]*[a-z0-9])(?:$|[\s\])"':,])`)
)

// isAbout reports whether a record of a resource's controller is about that resource.
func (ix *Index) isAbout(r record.Record, resource Key) bool {
	hasName := func(f record.Field) bool { return strings.Contains(f.Value, resource.Name) }
	if !strings.Contains(r.Message, resource.Name) && !strings.Contains(r.Error, resource.Name) && !slices.ContainsFunc(r.Fields, hasName) {
		return false
	}
	if kind, _ := kindOfController(r); kind != "" && kind != resource.Kind {
		return false
	}
	if namespace := r.Field("namespace", "request.namespace", "ns"); namespace != "" && resource.Namespace != "" && namespace != resource.Namespace {
		return false
	}
	for _, name := range record.Names(r) {
		if name.Role == record.Subject && resource.isKindWord(name.Kind) {
			return name.Name == resource.Name && cmp.Or(name.Namespace, resource.Namespace) == resource.Namespace
		}
	}
	return ix.spellsOut(r, resource)
}

// spellsOut looks for a resource in the text of a record whose fields name no subject. A name such as "small" can be a
// word of any sentence. So it must appear with its namespace, after its kind, or by itself in a field or in quotes.
func (ix *Index) spellsOut(r record.Record, resource Key) bool {
	text := r.Text()
	for _, field := range r.Fields {
		text += ` "` + field.Value + `"`
	}
	for _, m := range qualifiedName.FindAllStringSubmatch(text, -1) {
		if m[2] == resource.Name && !resource.isKindWord(m[1]) {
			return m[1] == resource.Namespace
		}
	}
	parts := namePart.FindAllString(text, -1)
	if slices.Contains(parts, resource.Name+"."+resource.Namespace) && strings.Contains(text, resource.Kind) {
		return true // kube-rs writes Widget.v1.acme.test/orders.shop
	}
	at := slices.Index(parts, resource.Name)
	if at < 0 {
		return false
	}
	followsKind := at > 0 && resource.isKindWord(parts[at-1])
	standsAlone := slices.ContainsFunc([]string{`"%"`, `'%'`, `[%]`, `name=%`}, func(form string) bool {
		return strings.Contains(text, strings.Replace(form, "%", resource.Name, 1))
	})
	isUnique := len(ix.links.byName[bundle.Ref{Kind: resource.Kind, Name: resource.Name}]) <= 1
	isNamed := followsKind || standsAlone
	return isNamed && (isUnique || slices.Contains(parts, resource.Namespace))
}

// manyConflicts is how many write conflicts in a row show that a retry does not help.
const manyConflicts = 5

// loggedSince returns a controller's records that pass a test, and that are newer than a resource and than its last good status.
func (ix *Index) loggedSince(controller *Program, resource *Object, keep func(record.Record) bool) []Logged {
	since := resource.Meta.CreationTimestamp.Time
	if resource.Deleting() {
		since = resource.Meta.DeletionTimestamp.Time
	}
	return ix.LoggedBy(controller.Pods, func(r record.Record) bool {
		isOlder := !r.Time.IsZero() && r.Time.Before(since.Add(-time.Second))
		return !isOlder && keep(r) && !resource.recoveredFrom(r.Time)
	})
}

// LoggedAbout returns what a controller has logged about a resource since the resource last had a good status, oldest
// first.
func (ix *Index) LoggedAbout(controller *Program, resource *Object) []Logged {
	return ix.loggedSince(controller, resource, func(r record.Record) bool { return ix.isAbout(r, resource.Key) })
}

// isReconcileError reports whether a record is an error of a controller. A warning that carries an error counts too,
// since many controllers log the errors that they retry as warnings.
func isReconcileError(r record.Record) bool {
	warnsOfError := r.Level == record.Warning && (r.Error != "" || message.HasErrorLine(r.Message))
	isError := r.IsFailure() || warnsOfError
	return isError && !message.EventNotRecorded.MatchString(r.Text())
}

// UnplacedErrors returns the errors that name no resource, and that a controller has logged since a resource was last
// written. The latest comes first. Some controllers do not say what they were working on.
func (ix *Index) UnplacedErrors(controller *Program, resource *Object) []Logged {
	written := resource.LastWritten()
	others := list.Where(ix.Objects(), func(o *Object) bool { return o != resource && o.IsCustom() && o.Group == resource.Group })
	errors := ix.loggedSince(controller, resource, func(r record.Record) bool {
		if r.Time.Before(written) || !isReconcileError(r) || cannotWatch(r) {
			return false
		}
		if message.IsDispensable(r.Text()) || message.WriteConflict.MatchString(r.Text()) {
			return false
		}
		namesAnother := slices.ContainsFunc(others, func(o *Object) bool { return ix.isAbout(r, o.Key) })
		return !namesAnother && !isPlaced(r, resource.Key)
	})
	slices.Reverse(errors)
	return errors
}

// isPlaced reports whether a record has a subject, or belongs to another kind or namespace than a resource's.
func isPlaced(r record.Record, resource Key) bool {
	if kind, _ := kindOfController(r); kind != "" && kind != resource.Kind {
		return true
	}
	if cmp.Or(r.Field("namespace"), message.NamespaceIn(r.Text()), resource.Namespace) != resource.Namespace {
		return true
	}
	hasSubject := slices.ContainsFunc(record.Names(r), func(name record.Name) bool { return name.Role == record.Subject })
	return hasSubject || qualifiedName.MatchString(r.Text()) || strings.Contains(r.Text(), resource.Group+"/")
}

// StoppedRetrying reports whether a controller has stopped failing on a resource, because its next error is overdue.
// controller-runtime doubles its retry delay each time, so the next try is due after about as long as all earlier ones
// took.
func (ix *Index) StoppedRetrying(controller *Program, resource *Object) bool {
	const shortestDelay = 5 * time.Second // allows for a rate limiter that starts more slowly than the default
	errors := list.Where(ix.LoggedAbout(controller, resource), func(l Logged) bool { return isReconcileError(l.Record) })
	if len(errors) == 0 {
		return false
	}
	first, last := errors[0], errors[len(errors)-1]
	isRetried := last.Message == "Reconciler error" && !strings.Contains(last.Error, "terminal error")
	return isRetried && when.Between(last.Time, ix.now) > 2*when.Between(first.Time, last.Time)+shortestDelay
}

// ErrorAbout returns a controller's latest error about a resource, unless the controller has since recovered from it.
func (ix *Index) ErrorAbout(controller *Program, resource *Object) (Logged, bool) {
	if resource.IsDone() && ix.StoppedRetrying(controller, resource) {
		return Logged{}, false
	}
	var errors []Logged
	for _, l := range ix.LoggedAbout(controller, resource) {
		switch {
		case isReconcileError(l.Record):
			errors = append(errors, l)
		case message.Reconciled.MatchString(l.Message):
			errors = nil
		}
	}
	conflicts := 0
	for _, l := range slices.Backward(errors) {
		if !message.WriteConflict.MatchString(l.Text()) {
			return l, true
		}
		if conflicts++; conflicts == manyConflicts {
			return errors[len(errors)-1], true
		}
	}
	return Logged{}, false
}

// recoveredFrom reports whether a resource got a good status at or after the time of an error. That status may be of
// an older spec. If either time is unknown, a good status of the present spec is enough.
func (o *Object) recoveredFrom(failed time.Time) bool {
	sign, troubled := o.Trouble()
	isOnlyStale := sign.Weight == kube.Unclear && o.Fields().AwaitsReport()
	reportsTrouble := troubled && !isOnlyStale
	if !o.HasStatus() || reportsTrouble || o.Deleting() {
		return false
	}
	written := o.StatusWritten()
	if written.IsZero() || failed.IsZero() {
		return !o.Fields().AwaitsReport()
	}
	return !failed.Truncate(time.Second).After(written)
}

// IsDone reports whether a resource has a good status for its present spec.
func (o *Object) IsDone() bool {
	hasCurrentStatus := o.HasStatus() && !o.Fields().AwaitsReport()
	return hasCurrentStatus && !o.IsTroubled() && !o.Deleting()
}

// HasStatus reports whether a resource's status has anything in it.
func (o *Object) HasStatus() bool {
	status, _ := o.Resource().Fields["status"].(map[string]any)
	return len(status) > 0 || len(o.Conditions()) > 0
}

// KindHasStatus reports whether resources like this one get a status: a role lets an account write it, or another has one.
func (ix *Index) KindHasStatus(resource *Object) bool {
	writers := ix.programs.grants().Writers(kube.Target{Group: resource.Group, Plural: ix.pluralOf(resource.Key), Namespace: resource.Namespace})
	if slices.ContainsFunc(writers, func(w kube.Writer) bool { return w.Named && w.Status }) {
		return true
	}
	return slices.ContainsFunc(ix.Objects(), func(o *Object) bool {
		isSameKind := o.Group == resource.Group && o.Kind == resource.Kind
		return isSameKind && o.IsCustom() && o.HasStatus()
	})
}

// StatusWritten returns when a resource's status last changed, to the second, or zero.
func (o *Object) StatusWritten() (at time.Time) {
	for _, entry := range o.Meta.ManagedFields {
		if entry.Subresource == "status" && entry.Time != nil {
			at = when.Latest(at, entry.Time.Time)
		}
	}
	for _, c := range o.Conditions() {
		at = when.Latest(at, c.LastTransitionTime.Time)
	}
	return at
}

// LastWritten returns when an object is last known to have been changed.
func (o *Object) LastWritten() time.Time {
	at := o.Meta.CreationTimestamp.Time
	if o.Deleting() {
		at = o.Meta.DeletionTimestamp.Time
	}
	for _, entry := range o.Meta.ManagedFields {
		if entry.Time != nil {
			at = when.Latest(at, entry.Time.Time)
		}
	}
	return at
}

// longestRetry is how long client-go may wait before it tries a failed list again, with room to spare.
const longestRetry = 2 * time.Minute

// ErrorsOfStart returns the errors that keep a controller from working on any resource of a kind, the latest first. An
// error does not count if the controller started its workers afterwards, or has stopped repeating it. Nor does one that
// it was already logging before it last wrote to the resource.
func (ix *Index) ErrorsOfStart(controller *Program, resource *Object) (errors []Logged) {
	matters := func(r record.Record) bool {
		if kind, _ := kindOfController(r); kind != "" && kind != resource.Kind && !cannotWatch(r) {
			return false
		}
		return cannotWatch(r) || message.WorkersStarted.MatchString(r.Message) || message.WonLease.MatchString(r.Message)
	}
	for _, l := range slices.Backward(ix.LoggedBy(controller.Pods, matters)) {
		isOld := when.Between(l.Time, ix.now) > longestRetry && !ix.Crashing(l.Container)
		if !cannotWatch(l.Record) || isOld {
			break
		}
		if resource.recoveredFrom(l.Time) {
			errors = slices.DeleteFunc(errors, func(later Logged) bool { return later.Text() == l.Text() })
		} else {
			errors = append(errors, l)
		}
	}
	return errors
}

// StaleGeneration returns the observedGeneration of a resource's status or conditions, and whether the spec is newer
// than that.
func (o *Object) StaleGeneration() (observed int64, isStale bool) {
	observed = o.Resource().Status.ObservedGeneration
	if observed <= 0 || observed == o.Meta.Generation {
		observed = 0
		for _, c := range o.Conditions() {
			observed = max(observed, c.ObservedGeneration)
		}
	}
	return observed, observed > 0 && observed < o.Meta.Generation
}
