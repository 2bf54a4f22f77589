package snapshot

import (
	"cmp"
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/collect/internal/catalog"
	"github.com/inquest/inquest/collect/internal/client"
	"github.com/inquest/inquest/collect/internal/controllers"
	"github.com/inquest/inquest/collect/internal/fetch"
	"github.com/inquest/inquest/collect/internal/scrub"
	"github.com/inquest/inquest/internal/kube"
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/model/readname"
)

// This file reads the controllers of the custom resources in the chosen namespaces, wherever those controllers run.

// maxControllerLogs bounds the logs that are taken outside the chosen namespaces.
const maxControllerLogs = 24

// foundObject is an object of a controller, not yet scrubbed.
type foundObject struct {
	resource catalog.Resource
	*unstructured.Unstructured
}

// collectControllers reads the controllers that run outside the chosen namespaces. It must run after the custom
// resources and the roles have been listed.
func (s *snapshot) collectControllers(ctx context.Context) {
	byNamespace := map[string][]kube.Account{}
	var namespaces []string
	for _, account := range s.controllers.Outside(s.Options.Namespaces) {
		byNamespace[account.Namespace] = append(byNamespace[account.Namespace], account)
		namespaces = append(namespaces, account.Namespace)
	}
	if len(namespaces) == 0 {
		return
	}
	var found []foundObject
	var reads []bundle.Read
	for _, namespace := range slices.Compact(namespaces) {
		objects, err := s.listControllers(ctx, namespace, byNamespace[namespace])
		if len(objects) > 0 {
			s.learnSecretsIn(ctx, namespace, objects)
		}
		found = append(found, objects...)
		read := client.Ended(ctx, bundle.Read{What: kinds.ControllersRead, Namespace: namespace}, err)
		read.Count = len(objects) // set after Ended, which would otherwise report a 403 for one kind as cut-off
		reads = append(reads, read)
	}
	var objects []any
	var pods []*fetch.Pod
	for _, object := range found {
		scrub.Object(object.resource, object.Unstructured, s.Redactor)
		objects = append(objects, object.Object)
		if pod, ok := convert[fetch.Pod](object.Unstructured); ok && object.resource.Is(catalog.Pods) {
			pods = append(pods, pod)
		}
	}
	file := s.writer.List(kinds.ControllersRead)
	if err := cmp.Or(file.AddAll(objects), file.Close()); err != nil {
		reads = []bundle.Read{client.Ended(ctx, bundle.Read{What: kinds.ControllersRead}, err)}
	}
	s.record(reads...)
	s.collectControllerLogs(ctx, pods)
}

// listControllers returns what it could read of some accounts' controllers, and the first error.
func (s *snapshot) listControllers(ctx context.Context, namespace string, accounts []kube.Account) (found []foundObject, err error) {
	for _, r := range controllers.Kinds {
		take := func(namespace string, body []byte) (string, error) {
			page, err := fetch.ReadPage(namespace, body)
			if err != nil {
				return "", err
			}
			for i := range page.Size() {
				object, err := page.Object(i)
				if err != nil {
					return "", err
				}
				if slices.ContainsFunc(accounts, func(a kube.Account) bool { return controllers.Concerns(a, object.Object) }) {
					found = append(found, foundObject{r, object})
				}
			}
			return page.Metadata.Continue, nil
		}
		err = cmp.Or(err, s.ListIn(ctx, fetch.Listing{Resource: r, PageSize: s.Limits.PageSize, Page: take}, namespace))
	}
	return found, err
}

// learnSecretsIn learns the secrets in a controller's own namespace, since its log could quote them.
func (s *snapshot) learnSecretsIn(ctx context.Context, namespace string, objects []foundObject) {
	for _, object := range objects {
		s.Redactor.LearnObject(object.Object)
		s.namedSecrets.Add(namespace, object.Object)
	}
	there := &fetch.Reader{Options: s.Options, Limits: s.Limits, Redactor: s.Redactor, Client: s.Client, Discovery: s.Discovery}
	there.Options.Namespaces = []string{namespace}
	s.getMissedSecrets(ctx, there.ListSecrets(ctx, func(map[string]any) {}))
}

// collectControllerLogs reads the logs of the controllers' pods, within a budget of their own.
func (s *snapshot) collectControllerLogs(ctx context.Context, pods []*fetch.Pod) {
	var logs []wantedLog
	for _, pod := range pods {
		own := logsOf(pod)
		for _, container := range pod.RunningContainers() {
			if !slices.ContainsFunc(own, func(log wantedLog) bool { return log.container == container && !log.previous }) {
				own = append(own, wantedLog{pod: pod, container: container, reason: deployerController})
			}
		}
		logs = append(logs, own...)
	}
	budget := &logBudget{logs: maxControllerLogs, bytes: s.Limits.LogBytes / 4, forbidden: map[string]bool{}}
	tasks := s.NewTasks()
	tasks.Limit(s.Limits.InFlight)
	for _, log := range logs {
		if budget.admit(ctx, log) {
			tasks.Start(readname.Log, func() { s.collectLog(ctx, log, budget) })
		}
	}
	if tasks.Wait(); budget.skipped > 0 {
		s.record(budget.why)
	}
}
