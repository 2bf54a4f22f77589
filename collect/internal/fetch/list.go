package fetch

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/collect/internal/catalog"
	"github.com/inquest/inquest/collect/internal/client"
)

// maxExpiries is how many times a list's continue token may expire before the list fails.
const maxExpiries = 3

// Listing is one paged list.
type Listing struct {
	Resource      catalog.Resource
	LabelSelector string
	Accept        string
	PageSize      int
	relayed       bool
	// Page takes one response, and returns the token for the next. After an expired token it may see
	// objects again. It must not keep body.
	Page func(namespace string, body []byte) (next string, err error)
}

// Scope is how a list ended in one namespace or, if that is empty, in all.
type Scope struct {
	Namespace string
	Err       error
}

// List reads a resource in the namespaces that the user chose, or else in all. If that is forbidden it
// tries the context's namespace, which is where a restricted account has its rights.
func (r *Reader) List(ctx context.Context, l Listing) []Scope {
	if len(r.Options.Namespaces) > 0 && !l.Resource.ClusterScoped {
		var scopes []Scope
		for _, namespace := range r.Options.Namespaces {
			scopes = append(scopes, Scope{namespace, r.ListIn(ctx, l, namespace)})
		}
		return scopes
	}
	all := Scope{Err: r.ListIn(ctx, l, "")}
	if client.StatusCode(all.Err) == http.StatusForbidden && !l.Resource.ClusterScoped {
		own := Scope{r.HomeNamespace, r.ListIn(ctx, l, r.HomeNamespace)}
		if client.StatusCode(own.Err) != http.StatusForbidden && !errors.Is(own.Err, client.ErrNotServed) {
			return []Scope{all, own}
		}
	}
	return []Scope{all}
}

// ListIn reads a list in one namespace or, if that is empty, in all. It uses the first version that the cluster
// serves.
func (r *Reader) ListIn(ctx context.Context, l Listing, namespace string) error {
	for _, version := range r.Discovery.VersionsOf(l.Resource) {
		if err := r.listPages(ctx, l, version, namespace); client.StatusCode(err) != http.StatusNotFound {
			return r.Discovery.UnlessAbsent(l.Resource, err)
		}
	}
	return fmt.Errorf("%s is %w", l.Resource.QualifiedName(), client.ErrNotServed)
}

// listPages reads a list page by page. If the server says that the token has expired, it goes on with the new token
// that the server offers, up to maxExpiries times.
func (r *Reader) listPages(ctx context.Context, l Listing, version, namespace string) error {
	token, expiries := "", 0
	var buffer bytes.Buffer
	for {
		body, err := r.Client.GetInto(ctx, l.Request(version, namespace, token), &buffer)
		if status, ok := errors.AsType[*client.StatusError](err); ok && status.Code == http.StatusGone && expiries < maxExpiries {
			// The 410 may carry a token that continues from newer data. If it does not, the list starts over.
			token, expiries = status.Resume, expiries+1
			continue
		}
		if err != nil {
			return err
		}
		next, err := l.Page(namespace, body)
		if err != nil || next == "" {
			return err
		}
		if next == token {
			return errors.New("the server sent the same page again")
		}
		token = next
	}
}

// Request returns the request for the page that a continue token names, or for the first page.
func (l Listing) Request(version, namespace, token string) client.Request {
	query := url.Values{}
	if l.PageSize > 0 {
		query.Set("limit", strconv.Itoa(l.PageSize))
	}
	if l.LabelSelector != "" {
		query.Set("labelSelector", l.LabelSelector)
	}
	if selector := l.Resource.Fields(); selector != "" {
		query.Set("fieldSelector", selector)
	}
	if token != "" {
		query.Set("continue", token)
	}
	return client.Request{Path: l.Resource.Path(version, namespace), Query: query, Accept: l.Accept, Relayed: l.relayed, Background: l.Resource.Discovered}
}

// WithoutVanished drops the reads of a discovered kind that is not served any more. The user did not ask for it, so
// nothing is missing.
func WithoutVanished(r catalog.Resource, reads []bundle.Read) []bundle.Read {
	return slices.DeleteFunc(reads, func(read bundle.Read) bool { return r.Discovered && read.Outcome == bundle.NotServed })
}
