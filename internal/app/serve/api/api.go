// Package api answers the requests of Kubernetes clients from a view of a cluster. It changes nothing.
package api

import (
	"crypto/subtle"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utilnet "k8s.io/apimachinery/pkg/util/net"

	"github.com/inquest/inquest/internal/app/serve/view"
	"github.com/inquest/inquest/internal/kube/kinds"
	"github.com/inquest/inquest/internal/kube/message"
)

type server struct {
	cluster *view.Cluster
	token   string
}

// New returns the handler for a cluster. It refuses every request that does not have the token.
func New(cluster *view.Cluster, token string) http.Handler { return &server{cluster, token} }

const whatThisIs = "this is inquest serve, a read-only view of a stored cluster"

func (s *server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if err := s.serve(w, r); err != nil {
		writeError(w, err)
	}
}

// serve answers one request. It checks the token, and refuses whatever would change the cluster or needs a live one.
func (s *server) serve(w http.ResponseWriter, r *http.Request) error {
	if subtle.ConstantTimeCompare([]byte(r.Header.Get("Authorization")), []byte("Bearer "+s.token)) != 1 {
		return apierrors.NewUnauthorized("use the kubeconfig that inquest serve wrote")
	}
	// Impersonation is refused: a "yes" from kubectl auth can-i --as would be mistaken for a fact about the real
	// cluster.
	if r.Header.Get("Impersonate-User") != "" {
		return view.Refusal("%s: it cannot answer as another user, so read the roles and their bindings instead", whatThisIs)
	}
	path := parsePath(r.URL.Path)
	switch {
	case path.group == authorizationGroup && r.Method == http.MethodPost:
		return s.review(w, r, path)
	case !isStored(path.subresource):
		return view.Refusal("%s: %s needs a live one", whatThisIs, path.subresource)
	case r.Method != http.MethodGet:
		return view.Refusal("%s: nothing in it can be changed", whatThisIs)
	case path.plural == "":
		return s.discover(w, r.URL.Path, path)
	}
	resource := s.cluster.Resource(path.group, path.plural)
	if resource == nil || !path.fits(resource) {
		return errNotServed
	}
	if path.subresource == "log" {
		return s.log(w, r, path)
	}
	return s.read(w, r, resource, path)
}

// address is the path of a request for objects, or for the discovery of a group.
type address struct {
	group, version                       string
	namespace, plural, name, subresource string
}

// parsePath returns the zero address for a path that is not under /api or /apis.
func parsePath(path string) (a address) {
	parts := strings.Split(strings.Trim(path, "/"), "/")
	next := func() (part string) {
		if len(parts) > 0 {
			part, parts = parts[0], parts[1:]
		}
		return part
	}
	switch next() {
	case "apis":
		a.group = next()
	case "api":
	default:
		return a
	}
	a.version = next()
	// namespaces/shop/pods is in a namespace, while namespaces/shop/status is a part of the Namespace itself.
	isBelowNamespace := len(parts) > 2 && parts[0] == kinds.Namespace.Plural
	if isBelowNamespace && parts[2] != "status" && parts[2] != "finalize" {
		_, a.namespace = next(), next()
	}
	a.plural, a.name, a.subresource = next(), next(), next()
	return a
}

// fits reports whether the resource is served at the address. Objects are not converted between API versions, so only
// the stored version is served.
func (a address) fits(resource *view.Resource) bool {
	hasRightScope := resource.Namespaced || a.namespace == ""
	hasSubresource := a.subresource != "log" || resource.Row == kinds.Pod
	return a.version == resource.Version && hasRightScope && hasSubresource
}

var errNotServed = &apierrors.StatusError{ErrStatus: metav1.Status{
	Status: metav1.StatusFailure, Code: http.StatusNotFound, Reason: metav1.StatusReasonNotFound, Message: "the server could not find the requested resource",
}}

func writeError(w http.ResponseWriter, err error) {
	failure, ok := errors.AsType[*apierrors.StatusError](err)
	if !ok {
		failure = apierrors.NewBadRequest(err.Error())
	}
	status := failure.Status()
	status.TypeMeta, status.Message = metav1.TypeMeta{APIVersion: "v1", Kind: "Status"}, message.Inert(status.Message)
	writeJSON(w, int(status.Code), status)
}

func writeJSON(w http.ResponseWriter, code int, value any) {
	startJSON(w, code)
	encode(w, value)
}

func startJSON(w http.ResponseWriter, code int) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(code)
}

// encode writes a value and a line break. It can fail only if the client has gone, and then there is nobody to tell.
func encode(w io.Writer, value any) {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value)
}

// warn adds warnings, which kubectl prints on stderr.
func warn(w http.ResponseWriter, warnings ...string) {
	const miscellaneous = 299
	for _, warning := range warnings {
		if header, err := utilnet.NewWarningHeader(miscellaneous, "-", message.Inert(warning)); err == nil && warning != "" {
			w.Header().Add("Warning", header)
		}
	}
}
