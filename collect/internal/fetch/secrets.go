package fetch

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"path"
	"sync"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/inquest/inquest/collect/internal/catalog"
	"github.com/inquest/inquest/collect/internal/client"
	"github.com/inquest/inquest/internal/kube/kinds"
)

// This file learns the values of Secrets, so that they are masked in whatever quotes them. None is ever written.
// All Secrets are read, not only those that pods name, because an operator can log any that it gets from the API.

const (
	// SecretPageSize keeps a page of large Secrets well below client.MaxResponseSize.
	SecretPageSize = 200
	// maxSecretBytes and maxSecretTime bound the list. After that, only the Secrets that objects name are read.
	maxSecretBytes = 64 << 20
	MaxSecretTime  = 10 * time.Second
)

var errTooManySecrets = errors.New("there are too many to read")

// ListSecrets gives the values of every Secret in scope to the redactor, and calls found with each Secret's outline. It
// returns an error if it could not read them all.
func (r *Reader) ListSecrets(ctx context.Context, found func(outline map[string]any)) error {
	ctx, cancel := withSecretTime(ctx)
	defer cancel()
	size := 0
	scopes := r.List(ctx, Listing{
		Resource: catalog.SecretValues, LabelSelector: catalog.SecretValues.Selector(), Accept: client.AcceptProtobufOrJSON, PageSize: SecretPageSize,
		Page: func(_ string, body []byte) (string, error) {
			// The decoder's error is dropped because it may quote the body.
			decoded, _, _ := client.WireDecoder.Decode(body, nil, nil)
			list, ok := decoded.(*corev1.SecretList)
			if !ok {
				return "", fmt.Errorf("unreadable answer of %d bytes", len(body))
			}
			for _, secret := range list.Items {
				r.Redactor.LearnSecret(secret.Name, secret.Data)
				found(SecretOutline(&secret))
			}
			if size += len(body); size > maxSecretBytes && list.Continue != "" {
				return "", errTooManySecrets
			}
			return list.Continue, nil
		},
	})
	for _, scope := range scopes {
		if scope.Err != nil && !errors.Is(scope.Err, client.ErrNotServed) {
			return scope.Err
		}
	}
	return nil
}

// SecretOutline returns a Secret with its name, type and keys, but no value. Its annotations go too, as they can repeat the values.
func SecretOutline(secret *corev1.Secret) map[string]any {
	outline := corev1.Secret{ObjectMeta: secret.ObjectMeta, Type: secret.Type, Data: map[string][]byte{}}
	outline.APIVersion, outline.Kind, outline.Annotations, outline.ManagedFields = "v1", kinds.Secret.Name, nil, nil
	for key := range secret.Data {
		outline.Data[key] = nil
	}
	object, _ := runtime.DefaultUnstructuredConverter.ToUnstructured(&outline) // a typed object always converts
	return object
}

// withSecretTime gives the reading of Secrets at most half of the time that is left, since nothing else is written
// until it ends.
func withSecretTime(ctx context.Context) (context.Context, context.CancelFunc) {
	allowed := MaxSecretTime
	if deadline, ok := ctx.Deadline(); ok {
		allowed = min(allowed, time.Until(deadline)/2)
	}
	return context.WithTimeoutCause(ctx, allowed, client.TimeoutError("it took too long"))
}

// GetSecrets reads Secrets by name, so that their values are masked. After a 403 it skips the rest of that namespace.
func (r *Reader) GetSecrets(ctx context.Context, names []ObjectKey) {
	ctx, cancel := withSecretTime(ctx)
	defer cancel()
	var refused sync.Map
	var panicked atomic.Pointer[error]
	getters := client.Workers{Panicked: func(err error) { panicked.Store(&err) }}
	queue := make(chan ObjectKey, len(names))
	for _, name := range names {
		queue <- name
	}
	close(queue)
	for range min(len(names), r.Limits.InFlight) {
		getters.Go(func() {
			for name := range queue {
				if _, skip := refused.Load(name.Namespace); !skip && client.StatusCode(r.getSecret(ctx, name)) == http.StatusForbidden {
					refused.Store(name.Namespace, true)
				}
			}
		})
	}
	getters.Wait()
	if err := panicked.Load(); err != nil {
		panic(*err) // on the caller's goroutine, which turns it into a gap
	}
}

func (r *Reader) getSecret(ctx context.Context, name ObjectKey) error {
	var secret struct{ Data map[string][]byte }
	err := r.Client.GetJSON(ctx, client.Request{Path: path.Join(catalog.SecretValues.Path("v1", name.Namespace), name.Name)}, &secret)
	r.Redactor.LearnSecret(name.Name, secret.Data)
	return err
}
