package fetch

import (
	"fmt"
	"net/http"
	"sync"

	"github.com/inquest/inquest/collect/internal/client"
)

// MaxKubeletTimeouts is how many requests in a row may hang on a node before the rest are not sent.
const MaxKubeletTimeouts = 2

// kubelets remembers which nodes do not answer, so that one dead node cannot use up the deadline.
type kubelets struct {
	mu       sync.Mutex
	timeouts map[string]int
}

// ask runs a request that the API server passes on to a node, unless that node has been given up.
func (k *kubelets) ask(node string, request func() error) error {
	k.mu.Lock()
	if k.timeouts == nil {
		k.timeouts = map[string]int{}
	}
	givenUp := k.timeouts[node] >= MaxKubeletTimeouts
	k.mu.Unlock()
	if givenUp {
		return fmt.Errorf("the kubelet on %s does not answer", node)
	}
	err := request()
	k.mu.Lock()
	defer k.mu.Unlock()
	if client.IsTimeout(err) || client.StatusCode(err) == http.StatusGatewayTimeout {
		k.timeouts[node]++
	} else if err == nil {
		k.timeouts[node] = 0
	}
	return err
}
