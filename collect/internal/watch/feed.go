package watch

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/collect/internal/catalog"
	"github.com/inquest/inquest/collect/internal/client"
	"github.com/inquest/inquest/collect/internal/fetch"
	"github.com/inquest/inquest/internal/model/readname"
)

// feed is the list and watch of one kind. Of each object it remembers only the name and version.
type feed struct {
	*session
	resource  catalog.Resource
	namespace string
	// only, if set, chooses the objects that are passed on. Such a feed does not list the whole kind, so it reports no read.
	only func(change) bool
	// learned is called once the secrets of the first list are known, and reported once its outcome has been
	// reported.
	learned, reported func()

	known map[fetch.ObjectKey]string
	// version and scope are the API version and namespace being watched; position is where to resume.
	version, scope, position string
	// refusal is why the scope is narrower than was asked for.
	refusal error
	told    []bundle.Read
	// watched says that a watch has been open at some time.
	watched bool
	// secretBytes is how much a feed of Secrets has learnt from.
	secretBytes int
}

// run lists and watches the kind until ctx ends. After a failure it pauses and starts again. The pause doubles each
// time, up to a limit that depends on the kind of failure.
func (f *feed) run(ctx context.Context) {
	defer f.reported()
	defer f.learned()
	for pause, busy := f.limits.Backoff, 0; ctx.Err() == nil; {
		start := time.Now()
		err := f.follow(ctx)
		if time.Since(start) > maxRefusedPause {
			pause = f.limits.Backoff
		}
		absent := errors.Is(err, client.ErrNotServed)
		refused := absent || client.StatusCode(err) == http.StatusForbidden
		if !refused {
			err = cmp.Or(f.confirm(ctx), err)
		}
		// The first watch of a new CRD gets a 429 while the server fills its cache. No change is lost, so that is not
		// reported at first.
		isFirstWatch := f.position != "" && !f.watched
		warming := client.StatusCode(err) == http.StatusTooManyRequests && isFirstWatch && busy < f.pace().warmUpRetries
		if warming {
			busy++
		} else if err != nil {
			f.reportState(ctx, err)
		}
		switch {
		case absent && len(f.discover().VersionsOf(f.resource)) == 0:
			// Until its group appears, a retry is cheap: all feeds share one request for the index of groups.
			pause = f.limits.Backoff
			client.Sleep(ctx, discoveryInterval/2)
		case absent:
			pause = min(pause, maxRefusedPause)
			client.Sleep(ctx, pause)
			pause *= 2
		case refused:
			pause = min(max(pause, f.pace().minForbiddenPause), f.pace().maxForbiddenPause)
			client.Sleep(ctx, pause)
			pause *= 2
		default:
			pause = min(pause, f.pace().maxPause)
			client.Sleep(ctx, max(pause, client.RetryAfter(err)))
			pause *= 2
		}
		f.awaitCluster(ctx, !refused)
	}
}

// awaitCluster returns when the cluster answers. Unless mustAsk is set, it makes no request while no outage is known.
func (f *feed) awaitCluster(ctx context.Context, mustAsk bool) {
	for mustAsk || f.trouble() != nil {
		if f.confirm(ctx) == nil || !client.Sleep(ctx, configInterval) {
			return
		}
		f.reportState(ctx, cmp.Or(f.trouble(), client.ErrDead))
	}
}

// follow lists the kind if there is no resource version to resume from. It then watches until the server closes the
// watch or an error occurs.
func (f *feed) follow(ctx context.Context) (err error) {
	defer client.OnPanic(func(cause error) { f.position, err = "", cause })
	if f.position != "" && f.refusal != nil && f.mayListAllNamespaces(ctx) {
		f.position = ""
	}
	if f.position == "" {
		if err := f.relist(ctx); err != nil {
			return err
		}
	}
	err = f.stream(ctx)
	if code := client.StatusCode(err); code == http.StatusGone || code == http.StatusNotFound {
		f.position = ""
	}
	return err
}

// mayListAllNamespaces reports whether a list that was forbidden across the cluster has become allowed.
func (f *feed) mayListAllNamespaces(ctx context.Context) bool {
	_, err := f.link().client.Get(ctx, fetch.Listing{Resource: f.resource, PageSize: 1, LabelSelector: f.resource.Selector()}.Request(f.version, "", ""))
	return err == nil
}

// reportState reports the feed's state if it has changed: in sync, or the reason why not.
func (f *feed) reportState(ctx context.Context, err error) {
	if f.resource.ForMasking && (err != nil || f.refusal != nil) {
		f.secretsRefused.Store(true)
	}
	f.learned()
	reads := []bundle.Read{client.Ended(ctx, bundle.Read{What: watchedAs(f.resource), Namespace: f.namespace}, err)}
	if err == nil && f.refusal != nil {
		reads = []bundle.Read{client.Ended(ctx, reads[0], f.refusal), {What: reads[0].What, Namespace: f.scope, Outcome: bundle.OK}}
	}
	reads = fetch.WithoutVanished(f.resource, reads)
	if f.resource.ForMasking {
		reads = slices.DeleteFunc(reads, func(read bundle.Read) bool { return read.Outcome != bundle.OK })
	}
	if !slices.EqualFunc(reads, f.told, sameOutcome) && f.isReported() {
		f.told = reads
		f.report(f.name(), reads)
	}
	f.reported()
}

// name returns a key that is unique among the feeds. Helm's storage has a different key from a feed of all Secrets.
func (f *feed) name() string {
	if isHelmStorage(f.resource) {
		return readname.HelmStorage + "/" + f.namespace
	}
	return f.resource.QualifiedName() + f.resource.Selection() + "/" + f.namespace
}

func sameOutcome(a, b bundle.Read) bool { return a.Outcome == b.Outcome }

// relist lists the kind, and passes to the observer only the objects that are new, changed or gone.
func (f *feed) relist(ctx context.Context) error {
	f.scope, f.refusal = f.namespace, nil
	changes, position, err := f.list(ctx)
	if client.StatusCode(err) == http.StatusForbidden && f.namespace == "" && !f.resource.ClusterScoped {
		f.scope, f.refusal = f.link().homeNamespace, err
		changes, position, err = f.list(ctx)
		if err != nil {
			err = f.refusal
		}
	}
	if err != nil && !errors.Is(err, client.ErrNotServed) {
		return err
	}
	f.learned()
	if !f.awaitLearning() {
		return context.Cause(ctx)
	}
	listed := map[fetch.ObjectKey]bool{}
	for _, c := range changes {
		listed[c.key] = true
		f.forward(c)
	}
	for key := range f.known {
		if !listed[key] && (f.scope == "" || f.scope == key.Namespace) {
			f.forward(change{at: time.Now(), resource: f.resource, key: key, deleted: true})
		}
	}
	f.position = position
	return err
}

// list reads every object of the kind. position is the resourceVersion at which to start the watch.
func (f *feed) list(ctx context.Context) (changes []change, position string, err error) {
	if f.resource.Discovered {
		listEnded := f.link().client.StartCustomList(ctx)
		defer listEnded()
	}
	l := fetch.Listing{Resource: f.resource, LabelSelector: f.resource.Selector(), PageSize: f.limits.PageSize}
	if isHelmStorage(f.resource) || f.resource.Is(catalog.ConfigMaps) {
		l.PageSize = f.limits.HelmPageSize
	}
	if f.resource.ForMasking {
		l.PageSize = fetch.SecretPageSize
	}
	l.Page = func(_ string, body []byte) (string, error) {
		p, err := fetch.ReadPage("", body)
		if err != nil {
			return "", err
		}
		// Keep the first page's resource version. If an expired token made the list start over, the watch then replays
		// what changed meanwhile.
		position = cmp.Or(position, p.Metadata.ResourceVersion, "0")
		f.version = p.APIVersion[strings.LastIndexByte(p.APIVersion, '/')+1:]
		for _, item := range p.Items {
			c, err := f.read(p.TypeMeta, item, false)
			if err != nil {
				return "", err
			}
			changes = append(changes, c)
		}
		return p.Metadata.Continue, nil
	}
	err = f.reader().ListIn(ctx, l, f.scope)
	return changes, position, err
}

func (f *feed) isReported() bool {
	isOnlyForMasking := f.resource.ForMasking && !f.secretNames
	return f.only == nil && !isAuxiliary(f.resource) && !isOnlyForMasking
}

func (f *feed) withholds(c change) bool {
	if f.resource.ForMasking && !f.secretNames || f.resource.Except.Covers(c.key.Namespace, c.key.Name) {
		return true
	}
	_, isKnown := f.known[c.key]
	return f.only != nil && !isKnown && !f.only(c)
}

// forward passes a change to the observer, unless the observer has already seen that version or the feed withholds the
// object.
func (f *feed) forward(c change) {
	switch {
	case f.withholds(c):
		return
	case c.deleted:
		delete(f.known, c.key)
	case c.version != "" && f.known[c.key] == c.version:
		return
	default:
		f.known[c.key] = c.version
	}
	f.observer.see(c)
}

// stream watches from the feed's position. It returns nil if the server closed the watch in good order.
func (f *feed) stream(ctx context.Context) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stall := time.AfterFunc(f.limits.Silence, func() { cancel(client.TimeoutError("the watch stalled")) })
	defer stall.Stop()
	query := url.Values{
		"watch": {"true"}, "allowWatchBookmarks": {"true"}, "resourceVersion": {f.position},
		"timeoutSeconds": {strconv.Itoa(int(f.pace().watchPeriod.Seconds()))},
	}
	if selector := f.resource.Selector(); selector != "" {
		query.Set("labelSelector", selector)
	}
	if selector := f.resource.Fields(); selector != "" {
		query.Set("fieldSelector", selector)
	}
	err := f.link().client.Exchange(ctx, client.Request{Path: f.resource.Path(f.version, f.scope), Query: query}, func(body io.Reader) error {
		stall.Reset(f.pace().watchPeriod + f.limits.Silence)
		f.watched = true
		f.reportState(ctx, nil)
		return f.consume(body)
	})
	if err != nil {
		return cmp.Or(context.Cause(ctx), err)
	}
	return nil
}

// consume passes on the events of one watch until it ends. After an error from the server it forgets its position, so
// that the kind is listed again.
func (f *feed) consume(body io.Reader) error {
	bounded := &io.LimitedReader{R: body}
	decoder := json.NewDecoder(bounded)
	for {
		var event struct {
			Type   watch.EventType `json:"type"`
			Object json.RawMessage `json:"object"`
		}
		bounded.N = client.MaxResponseSize
		if err := decoder.Decode(&event); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return fmt.Errorf("the watch broke: %w", err)
		}
		if event.Type == watch.Error {
			var status metav1.Status
			_ = json.Unmarshal(event.Object, &status)
			f.position = ""
			return &client.StatusError{Code: int(status.Code), Message: status.Message}
		}
		c, err := f.read(metav1.TypeMeta{}, event.Object, event.Type == watch.Deleted)
		if err != nil {
			f.position = ""
			return err
		}
		f.position = c.version
		if event.Type != watch.Bookmark {
			f.forward(c)
		}
	}
}
