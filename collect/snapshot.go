// Package collect reads a cluster into a bundle. It only ever reads, bounds every wait, and treats
// whatever the cluster does as evidence: a read that fails is a gap in the bundle, not an error.
package collect

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/version"
	"k8s.io/client-go/rest"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/secret/redact"
	"github.com/inquest/inquest/internal/store"
)

const (
	versionPath = "/version"
	// readCluster is the Read.What that says no request could be made, as without a kubeconfig.
	readCluster = "cluster"
	// maxDetail bounds the words kept of an error, which may be a proxy's whole web page.
	maxDetail = 400
)

// Options says which cluster to read, and how much of it. The zero value reads all of kubectl's cluster.
type Options struct {
	// Kubeconfig and Context are as kubectl's flags.
	Kubeconfig, Context string
	// Config, if set, takes their place.
	Config *rest.Config
	// Namespaces narrows what is read. If it is empty, all are.
	Namespaces []string
	// Kinds are further kinds to list, named as for kubectl get. Like custom resources, which Snapshot and
	// Record take unasked, they go through an allow-list.
	Kinds []string
	// Redact holds further regular expressions whose matches are scrubbed.
	Redact []string
	// Suspects returns the objects whose logs come first, followed by those of their namespaces. If it is
	// set, it is called once the objects are written, unless there are too few logs for order to matter.
	Suspects func() []bundle.Ref
	// Health holds the user's rules, of whose kinds the fields that they read are kept too.
	Health []bundle.HealthRule
	// Test, if set, goes into a snapshot, which then also takes the logs of Ready pods.
	Test *TestRun
	// Learnt, if set, is given the secrets that a recorder came to know, when it stops.
	Learnt func(secrets []string)
}

var kindName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9.-]*$`)

// Validate returns the error that Snapshot would, so that a mistake can be told before a bundle is made.
func (o Options) Validate() error {
	_, err := o.newRedactor()
	return err
}

func (o Options) newRedactor() (*redact.Redactor, error) {
	for _, namespace := range o.Namespaces {
		if len(validation.IsDNS1123Label(namespace)) > 0 {
			return nil, fmt.Errorf("%q is not the name of a namespace", namespace)
		}
	}
	for _, kind := range o.Kinds {
		if !kindName.MatchString(kind) {
			return nil, fmt.Errorf("%q is not the name of a kind", kind)
		}
	}
	redactor, err := redact.WithPatterns(o.Redact)
	if err == nil {
		redactor.Learn(digestKey())
	}
	return redactor, err
}

// Snapshot reads the cluster into w until it is done or ctx ends, and leaves w open. It returns an error
// only for invalid options: how each read ended is recorded in w, with the cause of ctx if that ended it.
func Snapshot(ctx context.Context, w *store.Writer, options Options) error {
	return takeSnapshot(ctx, w, options, defaultLimits)
}

// snapshot is the state of one capture.
type snapshot struct {
	options  Options
	limits   limits
	writer   *store.Writer
	redactor *redact.Redactor

	client        *client
	homeNamespace string
	discovery     discovery
	kubelets      *kubelets
	index         *index
	namedSecrets  secretNames

	// allLearned is closed when every read that can reveal a secret has ended, well or badly.
	// Until then nothing that the cluster said is written.
	allLearned chan struct{}
	// early holds the reads that ended before that, as an error can quote a secret too.
	mu    sync.Mutex
	early []bundle.Read
	// late holds the secrets of custom resources, which are read after that.
	late []string
}

func takeSnapshot(ctx context.Context, w *store.Writer, options Options, limits limits) error {
	redactor, err := options.newRedactor()
	if err != nil {
		return err
	}
	options.Namespaces = slices.Compact(slices.Sorted(slices.Values(options.Namespaces)))
	s := &snapshot{
		options: options, limits: limits, writer: w, redactor: redactor,
		kubelets:   &kubelets{timeouts: map[string]int{}},
		index:      &index{cronJobOf: map[string]string{}},
		allLearned: make(chan struct{}),
	}
	s.learnFromTest()
	defer s.scrubJournal()
	defer s.writeTestRun()
	if err := s.connect(ctx); err != nil {
		s.finishLearning()
		s.record(ended(ctx, bundle.Read{What: readCluster}, err))
		return nil
	}
	defer s.client.http.CloseIdleConnections()
	ctx, stop := s.client.whileAlive(ctx)
	defer stop()
	s.discovery = newDiscovery(ctx, s.client)
	s.run(ctx)
	return nil
}

func (s *snapshot) connect(ctx context.Context) error {
	config, namespace, err := s.options.loadConfig()
	if err != nil {
		return err
	}
	if slices.Contains(s.writer.Left(), addressMark(config)) {
		return errLeft
	}
	s.homeNamespace = namespace
	s.client, err = newClient(ctx, config, s.limits, s.redactor)
	if err != nil {
		return err
	}
	if s.returnsToLeft(ctx) {
		return errLeft
	}
	return nil
}

func (s *snapshot) run(ctx context.Context) {
	// What the logs are chosen from is kept apart, so that no other read can hold them up.
	essential, events, others := s.newTasks(), s.newTasks(), s.newTasks()
	var learning sync.WaitGroup
	learnFrom := func(what string, read func(learned func())) {
		learning.Add(1)
		learned := sync.OnceFunc(learning.Done)
		essential.start(what, func() { defer learned(); read(learned) })
	}
	learnFrom(bundle.ReadHelmStorage, func(learned func()) { s.collectHelmHistory(ctx, learned) })
	var secretsErr error
	learnFrom(readSecretValues, func(func()) { secretsErr = s.listSecrets(ctx) })
	for _, r := range standardResources {
		switch {
		case r.holdsSecrets:
			learnFrom(r.what(), func(learned func()) { s.collectObjects(ctx, r, learned) })
		case r.is(nodesResource):
			essential.list(ctx, r)
		case r.is(eventResource):
			events.list(ctx, r)
		default:
			others.list(ctx, r)
		}
	}
	others.start(readCluster, func() { s.identify(ctx) })
	releasesRead := make(chan struct{})
	others.start(kinds.CustomResourcesRead, func() { s.collectOtherKinds(ctx, releasesRead) })
	learning.Wait()
	s.guard(readSecretValues, func() { s.makeUpForSecrets(ctx, secretsErr) })
	s.finishLearning()
	essential.wait()
	close(releasesRead)

	others.start(bundle.ReadLog, func() { s.collectLogs(ctx) })
	others.start(bundle.ReadNodeUsage, func() { s.collectUsage(ctx) })
	events.wait()
	others.start(readNodeDescription, func() { s.describeNodes(ctx) })
	others.wait()
	s.guard(bundle.ReadSnapshot, s.scrubLate)
}

func (s *snapshot) learnedLate(secrets []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.late = append(s.late, secrets...)
}

// scrubLate masks the late secrets in what was written before they were learnt.
func (s *snapshot) scrubLate() {
	if len(s.late) == 0 {
		return
	}
	late := redact.New()
	late.Learn(s.late...)
	if err := s.writer.Rescrub(s.redactor, late.Quotes); err != nil {
		s.record(bundle.Read{What: bundle.ReadSnapshot, Outcome: bundle.Failed, Detail: err.Error()})
	}
}

// identify records the cluster's version and UID. No verdict rests on them, so their absence is no gap.
func (s *snapshot) identify(ctx context.Context) {
	var info version.Info
	var namespace metav1.PartialObjectMetadata
	_ = s.client.getJSON(ctx, request{path: versionPath}, &info)
	_ = s.client.getJSON(ctx, request{path: "/api/v1/namespaces/" + metav1.NamespaceSystem}, &namespace)
	s.writer.SetCluster(store.Cluster{Version: info.GitVersion, UID: string(namespace.UID)})
}

func (s *snapshot) finishLearning() {
	s.mu.Lock()
	close(s.allLearned)
	early := s.early
	s.mu.Unlock()
	s.record(early...)
}

// record puts reads in the manifest, with their details scrubbed and on one line.
func (s *snapshot) record(reads ...bundle.Read) {
	s.mu.Lock()
	defer s.mu.Unlock()
	select {
	case <-s.allLearned:
	default:
		s.early = append(s.early, reads...)
		return
	}
	for _, read := range reads {
		read.Detail = scrubDetail(s.redactor, read.Detail)
		s.writer.Record(read)
	}
}
