package watch

import (
	"encoding/json"
	"sync"
	"time"

	"github.com/inquest/inquest/collect/internal/catalog"
	"github.com/inquest/inquest/collect/internal/client"
	"github.com/inquest/inquest/collect/internal/controllers"
	"github.com/inquest/inquest/collect/internal/fetch"
	"github.com/inquest/inquest/internal/kube"
	"github.com/inquest/inquest/internal/kube/kinds"
)

// controllerInterval is how often the recorder looks for new controllers.
const controllerInterval = 500 * time.Millisecond

// watchControllers watches the controllers of the custom resources in the chosen namespaces, wherever those controllers run.
func (s *session) watchControllers(finder *controllers.Finder) {
	accounts, namespaces := map[kube.Account]bool{}, map[string]bool{}
	for client.Sleep(s.ctx, controllerInterval) {
		for _, account := range finder.Outside(s.options.Namespaces) {
			if accounts[account] {
				continue
			}
			isNewNamespace := !namespaces[account.Namespace]
			accounts[account], namespaces[account.Namespace] = true, true
			s.watchAccount(account, isNewNamespace)
		}
	}
}

// watchAccount watches what runs as a controller's service account. The Secrets and Leases of a namespace are watched
// only for its first account.
func (s *session) watchAccount(account kube.Account, isNewNamespace bool) {
	if isNewNamespace {
		// The controller's log can quote the Secrets beside it.
		s.watchPart(catalog.SecretValues, account.Namespace, func(change) bool { return false }).Wait()
	}
	for _, r := range controllers.Kinds {
		if isNewNamespace || r.What() != kinds.Lease.Plural {
			s.watchPart(r, account.Namespace, func(c change) bool { return concerns(account, c) })
		}
	}
}

func concerns(account kube.Account, c change) bool {
	var object map[string]any
	return json.Unmarshal(c.raw, &object) == nil && controllers.Concerns(account, object)
}

// watchPart starts a feed that passes on only some objects. The WaitGroup that it returns is done when the first list
// has ended.
func (s *session) watchPart(r catalog.Resource, namespace string, only func(change) bool) *sync.WaitGroup {
	listed := new(sync.WaitGroup)
	listed.Add(1)
	f := &feed{
		session: s, resource: r, namespace: namespace, only: only, known: map[fetch.ObjectKey]string{},
		learned: sync.OnceFunc(listed.Done), reported: func() {},
	}
	s.workers.Go(func() { f.run(s.ctx) })
	return listed
}
