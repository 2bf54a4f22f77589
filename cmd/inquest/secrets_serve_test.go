package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"path"
	"strings"
	"testing"

	"github.com/inquest/inquest/internal/app/serve"
	"github.com/inquest/inquest/internal/app/serve/api"
	"github.com/inquest/inquest/internal/app/serve/view"
	"github.com/inquest/inquest/internal/ingest"
)

// everyAnswer returns all that inquest serve says of an input: its notes, each list as objects and as a table, and each log.
func everyAnswer(t *testing.T, input string) string {
	t.Helper()
	var said strings.Builder
	clusters, err := serve.Load(serve.Request{
		Path: input, Input: ingest.Options{Redact: []string{strings.TrimPrefix(userPattern, "--redact=")}},
		Note: func(note string) { said.WriteString(note) },
	})
	if err != nil {
		t.Fatal(err)
	}
	for _, cluster := range clusters {
		get := func(address, accept string) {
			request, answer := httptest.NewRequest(http.MethodGet, address, nil), httptest.NewRecorder()
			request.Header = http.Header{"Authorization": {"Bearer token"}, "Accept": {accept}}
			api.New(cluster.Cluster, "token").ServeHTTP(answer, request)
			fmt.Fprintln(&said, answer.Header(), answer.Body)
		}
		for _, r := range cluster.Resources {
			list := path.Join(map[bool]string{true: "/api", false: "/apis"}[r.Group == ""], r.APIVersion(), r.Name)
			get(list, "application/json")
			get(list+"?includeObject=Object", "application/json;as=Table;v=v1;g=meta.k8s.io")
		}
		pods, err := cluster.Resource("", "pods").List(view.Query{})
		if err != nil {
			t.Fatal(err)
		}
		for pod := range pods.Objects() {
			log := path.Join("/api/v1/namespaces", pod.Text("metadata.namespace"), "pods", pod.Text("metadata.name"), "log")
			get(log+"?timestamps=true", "*/*")
			get(log+"?previous=true", "*/*")
		}
	}
	return said.String()
}

func TestNoServedAnswerGivesAwayASecret(t *testing.T) {
	s := newScene(append(plants(), quotedLiteral("secret data"), plant{"repository URL", "saw " + madeUp("repository URL")}))
	for _, c := range s.importerCases() {
		t.Run(c.format, func(t *testing.T) {
			// Of pasted objects, only those with a UID count as whole. The scene gives one to its pods.
			if c.format == "text" || c.format == "job-log" {
				c.carriers = []string{byTermination}
			}
			said := everyAnswer(t, c.files.write(t))
			expectNoSecret(t, "an answer", said)
			expectSurvivors(t, "the answers", said, append(s.markersOf(c.carriers...), sceneImage))
		})
	}
}
