package api

import (
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/inquest/inquest/internal/app/serve/viewtest"
)

const (
	token   = "the-token"
	pod     = "/api/v1/namespaces/shop/pods/web"
	asTable = "application/json;as=Table;v=v1;g=meta.k8s.io,application/json"
)

func newHandler(t *testing.T) http.Handler {
	t.Helper()
	input := new(viewtest.Input).Dump(t, `
{apiVersion: v1, kind: Pod, metadata: {namespace: shop, name: web}, spec: {containers: [{name: app}]}, status: {phase: Running}}
---
{apiVersion: v1, kind: Namespace, metadata: {name: shop}}`).Listed("pods", "namespaces")
	input.Stored.Version = "v1.34.3"
	return New(input.Cluster(), token)
}

// ask sends a request with the token, and then the headers, each as a name and a value.
func ask(handler http.Handler, request *http.Request, headers ...string) *httptest.ResponseRecorder {
	request.Header.Set("Authorization", "Bearer "+token)
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	answer := httptest.NewRecorder()
	handler.ServeHTTP(answer, request)
	return answer
}

func TestARequestWithoutTheTokenIsRefused(t *testing.T) {
	handler := newHandler(t)
	for _, path := range []string{"/", "/version", "/api", "/openapi/v2", pod, pod + "/log"} {
		for _, authorization := range []string{"", "Bearer ", "Bearer the-toke", token} {
			answer := ask(handler, httptest.NewRequest(http.MethodGet, path, nil), "Authorization", authorization)
			if answer.Code != http.StatusUnauthorized || strings.Contains(answer.Body.String(), "web") {
				t.Errorf("%s with %q: %d %s", path, authorization, answer.Code, answer.Body)
			}
		}
	}
}

func TestAnswers(t *testing.T) {
	const review = "POST /apis/authorization.k8s.io/v1/selfsubjectaccessreviews "
	handler := newHandler(t)
	for _, test := range []struct {
		request string
		code    int
		want    string
	}{
		{"GET /version", 200, `"minor":"34","gitVersion":"v1.34.3"`},
		{"GET /api/v1", 200, `"kind":"Pod","verbs":["get","list","watch"],"shortNames":["po"],"categories":["all"]`},
		{"GET /api/v1", 200, `"kind":"ReplicationController","verbs":[],"shortNames":["rc"]}`},
		{"GET /apis/apps", 200, `"preferredVersion":{"groupVersion":"apps/v1"`},
		{"GET /api/v1/pods", 200, `{"kind":"PodList","apiVersion":"v1"`},
		{"GET /api/v1/namespaces/shop", 200, `"kind":"Namespace"`},
		{"GET " + pod + "/status", 200, `"phase":"Running"`},
		{"GET " + pod + "/log?tailLines=-1", 400, "tailLines needs a whole number"},
		{"GET /api/v1/pods?limit=many", 400, "many"},
		{"GET /api/v1/services", 403, "services were not collected"},
		{"GET /api/v1/namespaces/shop/nodes", 404, "could not find"},
		{"GET /apis/apps/v2/deployments", 404, "could not find"},
		{"GET /readyz", 403, "/readyz was not collected"},
		{"GET " + pod + "/exec", 403, "exec needs a live one"},
		{"POST " + pod + "/portforward", 403, "portforward needs a live one"},
		{"GET /api/v1/nodes/one/proxy/metrics", 403, "proxy needs a live one"},
		{"POST /api/v1/namespaces/shop/pods {}", 403, "nothing in it can be changed"},
		{"PUT " + pod + " {}", 403, "nothing in it can be changed"},
		{"PATCH " + pod + "/status {}", 403, "nothing in it can be changed"},
		{"DELETE " + pod, 403, "nothing in it can be changed"},
		{review + `{"spec":{"resourceAttributes":{"verb":"list","resource":"pods"}}}`, 201, `"allowed":true`},
		{review + `{"spec":{"resourceAttributes":{"verb":"delete","resource":"pods"}}}`, 201, `"allowed":false`},
		{review + `{"spec":{"resourceAttributes":{"verb":"list","resource":"services"}}}`, 201, `"allowed":false,"reason":"services were not collected"`},
		{review + `{`, 400, "JSON"},
	} {
		words := append(strings.Fields(test.request), "")
		answer := ask(handler, httptest.NewRequest(words[0], words[1], strings.NewReader(words[2])))
		if body := answer.Body.String(); answer.Code != test.code || !strings.Contains(body, test.want) || !json.Valid([]byte(body)) {
			t.Errorf("%s: got %d %s, want %d %s", test.request, answer.Code, body, test.code, test.want)
		}
	}
}

func TestNobodyCanBeImpersonated(t *testing.T) {
	if answer := ask(newHandler(t), httptest.NewRequest(http.MethodGet, pod, nil), "Impersonate-User", "someone"); answer.Code != http.StatusForbidden {
		t.Errorf("got %d %s", answer.Code, answer.Body)
	}
}

func TestARowHasAsMuchOfItsObjectAsWasAskedFor(t *testing.T) {
	for query, want := range map[string]string{
		"":                      `"object":{"apiVersion":"meta.k8s.io/v1","kind":"PartialObjectMetadata"`,
		"?includeObject=Object": `"object":{"apiVersion":"v1","kind":"Pod"`,
		"?includeObject=None":   `"<none>"]}`,
	} {
		body := ask(newHandler(t), httptest.NewRequest(http.MethodGet, pod+query, nil), "Accept", asTable).Body.String()
		if !strings.Contains(body, `"rows":[{"cells":["web","0/1","Running"`) || !strings.Contains(body, want) || !json.Valid([]byte(body)) {
			t.Errorf("%q gives %s", query, body)
		}
	}
}

// leavingClient goes away once it has been sent what there is.
type leavingClient struct {
	*httptest.ResponseRecorder
	leave func()
}

func (c leavingClient) Flush() { c.leave() }

func TestAWatchSendsOnlyWhatTheClientLacks(t *testing.T) {
	for query, want := range map[string]string{
		"resourceVersion=1":                        "",
		"resourceVersion=0":                        "ADDED",
		"resourceVersion=1&sendInitialEvents=true": "ADDED BOOKMARK",
		"labelSelector=app":                        "",
	} {
		ctx, leave := context.WithCancel(t.Context())
		request, client := httptest.NewRequestWithContext(ctx, http.MethodGet, "/api/v1/pods?watch=true&"+query, nil), leavingClient{httptest.NewRecorder(), leave}
		request.Header.Set("Authorization", "Bearer "+token)
		newHandler(t).ServeHTTP(client, request)
		var types []string
		for line := range strings.Lines(client.Body.String()) {
			var event watchEvent
			if err := json.Unmarshal([]byte(line), &event); err != nil {
				t.Fatal(err)
			}
			types = append(types, string(event.Type))
		}
		if got := strings.Join(types, " "); got != want || ctx.Err() == nil {
			t.Errorf("%s: got %q, want %q", query, got, want)
		}
	}
}
