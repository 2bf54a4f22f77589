package images

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/inquest/inquest/internal/base/lazy"
	"github.com/inquest/inquest/internal/images/registry"
	"github.com/inquest/inquest/internal/secret/redact"
)

const (
	firstPoll   = 250 * time.Millisecond
	slowestPoll = 15 * time.Second
)

// CheckOptions are the flags of images check.
type CheckOptions struct {
	Registry registry.Options
	// Ignore holds patterns for references to skip.
	Ignore []string
	// Wait is how long to keep asking for images that are not ok.
	Wait time.Duration
	// Waiting is told before each pause which images are awaited, of how many.
	Waiting func(awaited []registry.Result, total int)
}

// Check resolves every image that is mentioned. If ctx ends, it reports what is known by then.
func Check(ctx context.Context, mentions []Mention, options CheckOptions) (*Report, error) {
	subjects, skipped := group(mentions, options.Ignore)
	if len(subjects) == 0 {
		return nil, nothingToCheck(skipped)
	}
	refs := make([]string, len(subjects))
	for i, s := range subjects {
		refs[i] = s.ref
	}
	deadline := time.Now().Add(options.Wait)
	results := registry.Resolve(ctx, refs, options.Registry)
	report := &Report{Skipped: skipped}
	switch {
	case options.Wait <= 0:
	case slices.ContainsFunc(results, func(r registry.Result) bool { return r.Status == registry.Invalid }):
		report.Notes = append(report.Notes, "did not wait, since an invalid reference stays invalid")
	default:
		await(ctx, results, deadline, options)
	}
	for i, s := range subjects {
		image := imageOf(s.ref, results[i], s.uses())
		if image.Status == registry.Invalid {
			image.Details = []string{whyInvalid(s.ref, results[i].Detail)}
		}
		report.Images = append(report.Images, image)
	}
	return report.finish(redact.New()), nil
}

func nothingToCheck(skipped []Skipped) error {
	if len(skipped) == 0 {
		return errors.New("there is no image in the input")
	}
	return fmt.Errorf("there is no image to check: every reference was skipped, such as %s (%s)", registry.Printable(skipped[0].Ref), skipped[0].Why)
}

// placeholder matches what a template or a script leaves behind when a value is not filled in.
var placeholder = lazy.Regexp(`\{\{|\$[{(A-Z]|<no value>|<nil>|%!`)

// whyInvalid explains an invalid reference, more helpfully than the parser where it can.
func whyInvalid(ref, parserSaid string) string {
	switch {
	case ref == "":
		return "the image is empty"
	case placeholder.MatchString(ref):
		return "it holds a placeholder that was not filled in"
	case ref[len(ref)-1] == ':':
		return "the tag is empty"
	}
	return parserSaid
}

// await keeps asking for the images that are not ok, and does so a last time at the deadline. That includes denied
// ones, since Docker Hub and others answer so for a repository before its first push.
func await(ctx context.Context, results []registry.Result, deadline time.Time, options CheckOptions) {
	notBefore := make([]time.Time, len(results))
	for i, result := range results {
		notBefore[i] = time.Now().Add(result.RetryAfter)
	}
	for pause := firstPoll; time.Now().Before(deadline); pause = min(2*pause, slowestPoll) {
		var awaited []registry.Result
		for i, result := range results {
			if result.Status != registry.OK && !notBefore[i].After(deadline) {
				awaited = append(awaited, result)
			}
		}
		if len(awaited) == 0 {
			return
		}
		if options.Waiting != nil {
			options.Waiting(awaited, len(results))
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(min(pause, time.Until(deadline))):
		}

		var due []int
		var refs []string
		for i, result := range results {
			if result.Status != registry.OK && !notBefore[i].After(time.Now()) {
				due, refs = append(due, i), append(refs, result.Ref)
			}
		}
		answers := registry.Resolve(ctx, refs, options.Registry)
		if ctx.Err() != nil {
			return
		}
		for n, i := range due {
			results[i], notBefore[i] = answers[n], time.Now().Add(answers[n].RetryAfter)
		}
	}
}
