package api

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// log answers kubectl logs. Even with --follow the response ends after the last line, as it does for a stopped
// container.
func (s *server) log(w http.ResponseWriter, r *http.Request, path address) error {
	options, err := logOptions(r.URL.Query())
	if err != nil {
		return err
	}
	text, warnings, err := s.cluster.Log(path.namespace, path.name, options)
	if err != nil {
		return err
	}
	warn(w, warnings...)
	w.Header().Set("Content-Type", "text/plain")
	_, _ = io.WriteString(w, text) // the client may have gone
	return nil
}

func logOptions(query url.Values) (options corev1.PodLogOptions, problems error) {
	number := func(name string) *int64 {
		if !query.Has(name) {
			return nil
		}
		value, err := strconv.ParseInt(query.Get(name), 10, 64)
		if err != nil || value < 0 {
			problems = errors.Join(problems, fmt.Errorf("%s needs a whole number that is not negative", name))
		}
		return &value
	}
	isSet := func(name string) bool {
		value, _ := strconv.ParseBool(query.Get(name))
		return value
	}
	options = corev1.PodLogOptions{
		Container: query.Get("container"), Previous: isSet("previous"), Timestamps: isSet("timestamps"),
		TailLines: number("tailLines"), LimitBytes: number("limitBytes"), SinceSeconds: number("sinceSeconds"),
	}
	if query.Has("sinceTime") {
		since, err := time.Parse(time.RFC3339, query.Get("sinceTime"))
		options.SinceTime, problems = new(metav1.NewTime(since)), errors.Join(problems, err)
	}
	return options, problems
}
