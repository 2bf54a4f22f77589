// Package snapshot reads a cluster once, into a bundle.
package snapshot

import (
	"context"
	"slices"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/version"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/collect/internal/catalog"
	"github.com/inquest/inquest/collect/internal/client"
	"github.com/inquest/inquest/collect/internal/controllers"
	"github.com/inquest/inquest/collect/internal/fetch"
	"github.com/inquest/inquest/collect/internal/scrub"
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/model/readname"
	"github.com/inquest/inquest/internal/secret/redact"
	"github.com/inquest/inquest/internal/store"
)

const (
	// readCluster is the Read.What that says no request could be made, as without a kubeconfig.
	readCluster = "cluster"
)

// snapshot is the state of one capture.
type snapshot struct {
	*fetch.Reader
	writer       *store.Writer
	index        *index
	namedSecrets fetch.SecretNames
	controllers  controllers.Finder
	definitions  *definitions

	// allLearned is closed when every read that can reveal a secret has succeeded or failed. Until then, no text from
	// the cluster is written.
	allLearned chan struct{}
	// early holds the reads that ended before that, as an error can quote a secret too.
	mu    sync.Mutex
	early []bundle.Read
	// late holds the secrets of custom resources, which are read after that.
	late []string
}

// Take reads the cluster into w until it is done or ctx ends. It returns an error only for invalid options.
func Take(ctx context.Context, w *store.Writer, options fetch.Options, limits client.Limits) error {
	s, err := newSnapshot(w, options, limits)
	if err != nil {
		return err
	}
	defer s.finish()
	s.read(ctx)
	return nil
}

func newSnapshot(w *store.Writer, options fetch.Options, limits client.Limits) (*snapshot, error) {
	redactor, err := fetch.NewRedactor(options)
	if err != nil {
		return nil, err
	}
	options.Namespaces = slices.Compact(slices.Sorted(slices.Values(options.Namespaces)))
	s := &snapshot{
		Reader:     &fetch.Reader{Options: options, Limits: limits, Redactor: redactor},
		writer:     w,
		index:      &index{cronJobOf: map[string]string{}},
		allLearned: make(chan struct{}),
	}
	s.ReportPanic = s.record
	s.learnFromTest()
	return s, nil
}

// read connects to the cluster, checks that it is the right one, and takes the snapshot.
func (s *snapshot) read(ctx context.Context) {
	giveUp := func(err error) {
		s.finishLearning()
		s.record(client.Ended(ctx, bundle.Read{What: readCluster}, err))
	}
	if err := s.connect(ctx); err != nil {
		giveUp(err)
		return
	}
	defer s.Client.Close()
	alive, stop := s.Client.WhileAlive(ctx)
	defer stop()
	if err := s.checkIdentity(alive); err != nil {
		giveUp(err)
		return
	}
	s.Discovery = catalog.NewDiscovery(alive, s.Client)
	s.definitions = newDefinitions(alive, s.Reader)
	s.run(alive)
}

// finish writes the test's results and scrubs the journal. Call it only when every secret is known.
func (s *snapshot) finish() {
	s.writeTestRun()
	s.scrubJournal()
}

func (s *snapshot) connect(ctx context.Context) error {
	config, namespace, err := fetch.LoadConfig(s.Options)
	if err != nil {
		return err
	}
	if slices.Contains(s.Options.Access.Left, client.AddressDigest(config)) {
		return errLeft
	}
	s.HomeNamespace = namespace
	s.Client, err = client.New(ctx, config, s.Limits, s.Redactor)
	return err
}

// run makes all reads of a snapshot. Those from which secrets are learned must finish before anything is written. The
// logs and the usage wait for the releases, pods and nodes, and the nodes' descriptions also wait for the events.
func (s *snapshot) run(ctx context.Context) {
	// The choice of logs depends only on the essential reads. They have a group of their own, so that no other read can
	// delay the logs.
	essential, events, others := s.NewTasks(), s.NewTasks(), s.NewTasks()
	var learning sync.WaitGroup
	learnFrom := func(what string, read func(learned func())) {
		learning.Add(1)
		learned := sync.OnceFunc(learning.Done)
		essential.Start(what, func() { defer learned(); read(learned) })
	}
	learnFrom(readname.HelmStorage, func(learned func()) { s.collectHelmHistory(ctx, learned) })
	var secretsErr error
	var secrets []map[string]any
	learnFrom(readSecretValues, func(func()) {
		secretsErr = s.ListSecrets(ctx, func(outline map[string]any) { secrets = append(secrets, outline) })
	})
	for _, r := range catalog.Standard() {
		switch {
		case r.HoldsSecrets:
			learnFrom(r.What(), func(learned func()) { s.collectObjects(ctx, r, learned) })
		case r.Is(catalog.Nodes):
			s.startList(ctx, essential, r)
		case r.Is(catalog.Events):
			s.startList(ctx, events, r)
		default:
			s.startList(ctx, others, r)
		}
	}
	others.Start(readCluster, func() { s.identify(ctx) })
	releasesRead := make(chan struct{})
	others.Start(kinds.CustomResourcesRead, func() { s.collectOtherKinds(ctx, releasesRead) })
	learning.Wait()
	s.Guard(readSecretValues, func() { s.getMissedSecrets(ctx, secretsErr) })
	s.finishLearning()
	others.Start(kinds.Secret.Plural, func() { s.writeSecretNames(secrets, secretsErr == nil) })
	essential.Wait()
	close(releasesRead)

	others.Start(readname.Log, func() { s.collectLogs(ctx) })
	others.Start(readname.NodeUsage, func() { s.collectUsage(ctx) })
	events.Wait()
	others.Start(readNodeDescription, func() { s.describeNodes(ctx) })
	others.Wait()
	s.Guard(kinds.ControllersRead, func() { s.collectControllers(ctx) })
	s.Guard(readname.Snapshot, s.scrubLate)
	s.Guard(kinds.CRD.Plural, s.writeDefinitions)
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
	if err := s.writer.Rescrub(s.Redactor, late.Quotes); err != nil {
		s.record(bundle.Read{What: readname.Snapshot, Outcome: bundle.Failed, Detail: err.Error()})
	}
}

// identify records the cluster's version and UID. No verdict rests on them, so their absence is not a gap.
func (s *snapshot) identify(ctx context.Context) {
	var info version.Info
	var namespace metav1.PartialObjectMetadata
	_ = s.Client.GetJSON(ctx, client.Request{Path: client.VersionPath}, &info)
	_ = s.Client.GetJSON(ctx, client.Request{Path: client.IdentityPath}, &namespace)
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
		read.Detail = scrub.Detail(s.Redactor, read.Detail)
		s.writer.Record(read)
	}
}
