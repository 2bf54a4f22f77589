package api

import (
	"encoding/json"
	"io"
	"net/http"
	"slices"

	authorizationv1 "k8s.io/api/authorization/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer/protobuf"

	"github.com/inquest/inquest/internal/app/serve/view"
)

// This file answers kubectl auth can-i, which k9s also asks before each view. The answer is about this server, and not about the stored cluster.

const authorizationGroup = authorizationv1.GroupName

var readVerbs = []string{"get", "list", "watch"}

// review answers kubectl auth can-i.
func (s *server) review(w http.ResponseWriter, r *http.Request, path address) error {
	switch path.plural {
	case "selfsubjectaccessreviews":
		review, err := decodeReview(r)
		if err != nil {
			return err
		}
		review.APIVersion, review.Kind = authorizationv1.SchemeGroupVersion.String(), "SelfSubjectAccessReview"
		review.Status.Reason = s.objection(review.Spec.ResourceAttributes)
		review.Status.Allowed = review.Status.Reason == ""
		writeJSON(w, http.StatusCreated, review)
	case "selfsubjectrulesreviews":
		var review authorizationv1.SelfSubjectRulesReview
		review.APIVersion, review.Kind = authorizationv1.SchemeGroupVersion.String(), "SelfSubjectRulesReview"
		review.Status.ResourceRules = []authorizationv1.ResourceRule{{Verbs: readVerbs, APIGroups: []string{"*"}, Resources: []string{"*"}}}
		writeJSON(w, http.StatusCreated, review)
	default:
		return view.Refusal("%s: it cannot tell what another user was allowed", whatThisIs)
	}
	return nil
}

// decodeReview reads JSON or, as kubectl sends it, protobuf.
func decodeReview(r *http.Request) (*authorizationv1.SelfSubjectAccessReview, error) {
	const longest = 64 << 10
	review := &authorizationv1.SelfSubjectAccessReview{}
	body, err := io.ReadAll(io.LimitReader(r.Body, longest))
	if err != nil {
		return nil, err
	}
	if r.Header.Get("Content-Type") != runtime.ContentTypeProtobuf {
		return review, json.Unmarshal(body, review)
	}
	// The serializer decodes a type that its scheme lacks straight into the object.
	scheme := runtime.NewScheme()
	_, _, err = protobuf.NewSerializer(scheme, scheme).Decode(body, nil, review)
	return review, err
}

// objection says why a request would be refused, or returns "" if it would be answered.
func (s *server) objection(asked *authorizationv1.ResourceAttributes) string {
	if asked == nil || !slices.Contains(readVerbs, asked.Verb) || !isStored(asked.Subresource) {
		return whatThisIs
	}
	resource := s.cluster.Resource(asked.Group, asked.Resource)
	if resource == nil {
		return "" // such as *, or a kind whose absence the request itself will report
	}
	if !resource.Namespaced {
		return resource.Unavailable("")
	}
	return resource.Unavailable(asked.Namespace)
}

// isStored reports whether a subresource can be read without a live cluster.
func isStored(subresource string) bool {
	return subresource == "" || subresource == "log" || subresource == "status"
}
