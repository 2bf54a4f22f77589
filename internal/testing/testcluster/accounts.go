//go:build e2e

package testcluster

import (
	"fmt"
	"testing"

	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Account is a service account.
type Account struct{ Namespace, Name string }

// Token returns a token of an account that exists.
func (c *Cluster) Token(t testing.TB, account Account) string {
	t.Helper()
	request, err := c.Client.CoreV1().ServiceAccounts(account.Namespace).
		CreateToken(t.Context(), account.Name, &authenticationv1.TokenRequest{}, metav1.CreateOptions{})
	must(t, err)
	return request.Status.Token
}

// Allows reports whether an account may do something.
func (c *Cluster) Allows(t testing.TB, account Account, action authorizationv1.ResourceAttributes) bool {
	t.Helper()
	review, err := c.Client.AuthorizationV1().SubjectAccessReviews().Create(t.Context(), &authorizationv1.SubjectAccessReview{
		Spec: authorizationv1.SubjectAccessReviewSpec{
			User: "system:serviceaccount:" + account.Namespace + ":" + account.Name, ResourceAttributes: &action,
		},
	}, metav1.CreateOptions{})
	must(t, err)
	return review.Status.Allowed
}

// AwaitRight waits until a new binding has reached the authorizer.
func (c *Cluster) AwaitRight(t testing.TB, account Account, action authorizationv1.ResourceAttributes) {
	t.Helper()
	Eventually(t, account.Name+" has its rights", func() error {
		if !c.Allows(t, account, action) {
			return fmt.Errorf("it may not %s %s", action.Verb, action.Resource)
		}
		return nil
	})
}
