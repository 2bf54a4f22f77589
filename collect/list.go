package collect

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
)

// maxExpiries is how often a list may outlive its continue token before it is given up.
const maxExpiries = 3

// listing is one paged list.
type listing struct {
	resource      resource
	labelSelector string
	accept        string
	pageSize      int
	relayed       bool
	// page takes one response, and returns the token for the next. After an expired token it may see
	// objects again. It must not keep body.
	page func(namespace string, body []byte) (next string, err error)
}

// scope is how a list ended in one namespace or, if that is empty, in all.
type scope struct {
	namespace string
	err       error
}

// list reads a resource in the namespaces that the user chose, or else in all. If that is forbidden it
// tries the context's namespace, which is where a restricted account has its rights.
func (s *snapshot) list(ctx context.Context, l listing) []scope {
	if len(s.options.Namespaces) > 0 && !l.resource.clusterScoped {
		var scopes []scope
		for _, namespace := range s.options.Namespaces {
			scopes = append(scopes, scope{namespace, s.listIn(ctx, l, namespace)})
		}
		return scopes
	}
	all := scope{err: s.listIn(ctx, l, "")}
	if statusCode(all.err) == http.StatusForbidden && !l.resource.clusterScoped {
		own := scope{s.homeNamespace, s.listIn(ctx, l, s.homeNamespace)}
		if statusCode(own.err) != http.StatusForbidden && !errors.Is(own.err, errNotServed) {
			return []scope{all, own}
		}
	}
	return []scope{all}
}

func (s *snapshot) listIn(ctx context.Context, l listing, namespace string) error {
	for _, version := range s.discovery.versionsOf(l.resource) {
		if err := s.listPages(ctx, l, version, namespace); statusCode(err) != http.StatusNotFound {
			return s.discovery.unlessAbsent(l.resource, err)
		}
	}
	return fmt.Errorf("%s is %w", l.resource.qualifiedName(), errNotServed)
}

func (s *snapshot) listPages(ctx context.Context, l listing, version, namespace string) error {
	token, expiries := "", 0
	var buffer bytes.Buffer
	for {
		body, err := s.client.getInto(ctx, l.request(version, namespace, token), &buffer)
		if status, ok := errors.AsType[*statusError](err); ok && status.code == http.StatusGone && expiries < maxExpiries {
			// The server offers to go on from newer data. If it does not, this starts over.
			token, expiries = status.resume, expiries+1
			continue
		}
		if err != nil {
			return err
		}
		next, err := l.page(namespace, body)
		if err != nil || next == "" {
			return err
		}
		if next == token {
			return errors.New("the server sent the same page again")
		}
		token = next
	}
}

func (l listing) request(version, namespace, token string) request {
	query := url.Values{}
	if l.pageSize > 0 {
		query.Set("limit", strconv.Itoa(l.pageSize))
	}
	if l.labelSelector != "" {
		query.Set("labelSelector", l.labelSelector)
	}
	if l.resource.fieldSelector != "" {
		query.Set("fieldSelector", l.resource.fieldSelector)
	}
	if token != "" {
		query.Set("continue", token)
	}
	return request{path: l.resource.path(version, namespace), query: query, accept: l.accept, relayed: l.relayed, aside: l.resource.discovered}
}

// readsOf turns the scopes of a list into the manifest's entries. If its file could not be written,
// nothing of it was kept.
func readsOf(ctx context.Context, what string, scopes []scope, counts map[string]int, writeErr error) []bundle.Read {
	var reads []bundle.Read
	for _, scope := range scopes {
		read := bundle.Read{What: what, Namespace: scope.namespace, Count: counts[scope.namespace]}
		if writeErr != nil {
			read.Count, scope.err = 0, writeErr
		}
		reads = append(reads, ended(ctx, read, scope.err))
	}
	return reads
}

// withoutVanished drops the news that a discovered kind is no longer served: nobody asked for it, so nothing is missing.
func withoutVanished(r resource, reads []bundle.Read) []bundle.Read {
	return slices.DeleteFunc(reads, func(read bundle.Read) bool { return r.discovered && read.Outcome == bundle.NotServed })
}

// ended fills in the outcome of a read.
func ended(ctx context.Context, read bundle.Read, err error) bundle.Read {
	read.Outcome = outcomeOf(ctx, err, read.Count)
	if err != nil {
		read.Detail = err.Error()
	}
	return read
}

// gotAnswer reports whether any part of a list arrived, if only to say that there is nothing.
func gotAnswer(scopes []scope, counts map[string]int) bool {
	for _, scope := range scopes {
		if scope.err == nil || counts[scope.namespace] > 0 {
			return true
		}
	}
	return false
}
