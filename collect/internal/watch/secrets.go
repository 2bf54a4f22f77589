package watch

import (
	"encoding/json"
	"maps"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/inquest/inquest/collect/internal/catalog"
	"github.com/inquest/inquest/collect/internal/client"
	"github.com/inquest/inquest/collect/internal/fetch"
	"github.com/inquest/inquest/internal/store/codec"
)

const (
	// namedSecretInterval is well below writeDelay, so that a Secret is known before a quote of it is written.
	namedSecretInterval = 100 * time.Millisecond
	// A recorder runs beside the test, in little memory. After maxWatchedSecretBytes it learns only small entries,
	// such as passwords, and leaves keys and files to the snapshot.
	maxWatchedSecretBytes = 16 << 20
	smallEntry            = 1 << 10
)

// watchSecrets learns every version of every Secret, so that one which is rotated or deleted is still masked.
// While the watch is refused, it gets the Secrets that other objects name.
func (s *session) watchSecrets(learning *sync.WaitGroup) {
	var listed sync.WaitGroup
	s.watch(catalog.SecretValues, &listed, new(sync.WaitGroup))
	// A slow list must not hold up the recording. What it reveals later is masked when the recording ends.
	learning.Add(1)
	learned := sync.OnceFunc(learning.Done)
	patience := time.AfterFunc(fetch.MaxSecretTime, learned)
	go func() {
		listed.Wait()
		patience.Stop()
		learned()
	}()
	s.workers.Go(func() {
		for client.Sleep(s.ctx, namedSecretInterval) {
			if !s.secretsRefused.Load() {
				continue
			}
			if names := s.namedSecrets.Take(); len(names) > 0 {
				s.reader().GetSecrets(s.ctx, names)
			}
		}
	})
}

// learnSecret learns the values of a Secret, and returns the Secret without them.
func (f *feed) learnSecret(raw json.RawMessage, deleted bool) json.RawMessage {
	var secret corev1.Secret
	if json.Unmarshal(raw, &secret) != nil {
		return nil
	}
	if f.onSecret != nil {
		f.onSecret(&secret, deleted)
	}
	outline := codec.EncodeLine(fetch.SecretOutline(&secret))
	if f.secretBytes += len(raw); f.secretBytes > maxWatchedSecretBytes {
		maps.DeleteFunc(secret.Data, func(_ string, value []byte) bool { return len(value) > smallEntry })
	}
	f.redactor.LearnSecret(secret.Name, secret.Data)
	return outline
}
