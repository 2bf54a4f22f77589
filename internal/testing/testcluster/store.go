//go:build e2e

package testcluster

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"iter"
	"net/http"
	"path"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer/protobuf"
	"k8s.io/client-go/kubernetes/scheme"
)

type etcdPut struct {
	Put struct {
		Key   []byte `json:"key"`
		Value []byte `json:"value"`
	} `json:"requestPut"`
}

// Store writes objects of a built-in kind straight into etcd, as the API server would. That is a hundred times
// as fast as Load, but nothing validates them or gives them a UID.
func (c *Cluster) Store(t testing.TB, resource string, objects iter.Seq[string]) {
	t.Helper()
	const mostPerTransaction = 128
	if resource == "nodes" {
		resource = "minions"
	}
	encoder := protobuf.NewSerializer(scheme.Scheme, scheme.Scheme)
	var puts []etcdPut
	for text := range objects {
		object, _, err := scheme.Codecs.UniversalDeserializer().Decode([]byte(text), nil, nil)
		must(t, err)
		var put etcdPut
		put.Put.Key = []byte(path.Join("/registry", resource, object.(metav1.Object).GetNamespace(), object.(metav1.Object).GetName()))
		put.Put.Value, err = runtime.Encode(encoder, object)
		must(t, err)
		if puts = append(puts, put); len(puts) == mostPerTransaction {
			must(t, c.commit(puts))
			puts = nil
		}
	}
	must(t, c.commit(puts))
}

func (c *Cluster) commit(puts []etcdPut) error {
	body, err := json.Marshal(map[string][]etcdPut{"success": puts})
	if err != nil {
		return err
	}
	response, err := http.Post(c.etcd+"/v3/kv/txn", "application/json", bytes.NewReader(body))
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	answer, err := io.ReadAll(response.Body)
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("etcd: %s", answer)
	}
	return err
}
