package watch

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"

	"github.com/inquest/inquest/collect/internal/client"
	"github.com/inquest/inquest/collect/internal/fetch"
)

func TestWhichLogsTheRecorderTakes(t *testing.T) {
	state := func(deleting, ready bool, status string) string {
		return fmt.Sprintf(`{metadata: {namespace: shop, name: db-0, deletionTimestamp: %q}, spec: {nodeName: srv1},
status: {conditions: [{type: Ready, status: %q}], containerStatuses: [{name: db, %s}]}}`,
			map[bool]string{true: "2026-01-02T03:04:05Z"}[deleting], map[bool]string{true: "True", false: "False"}[ready], status)
	}
	died := func(field string, second, code int) string {
		return fmt.Sprintf(`%s: {terminated: {exitCode: %d, startedAt: "2026-01-02T03:04:0%dZ"}}`, field, code, second)
	}
	const running = `state: {running: {startedAt: "2026-01-02T03:04:01Z"}}`
	crash := func(second int) string { return state(false, false, died("state", second, 1)) }
	for name, c := range map[string]struct{ states, want []string }{
		"a crash, once as current and once as previous": {
			[]string{crash(1), crash(1), state(false, false, died("lastState", 1, 1))}, []string{"1", "1 previous"},
		},
		"a crash loop keeps the first two and the latest": {[]string{crash(1), crash(2), crash(3), crash(4)}, []string{"1", "2", "3", "3"}},
		"an unready pod is deleted":                       {[]string{state(false, false, running), state(true, false, running)}, []string{"1"}},
		"a ready pod is deleted":                          {[]string{state(true, true, running), state(true, false, died("state", 1, 143))}, []string{"1"}},
		"a container completes":                           {[]string{state(false, false, died("state", 1, 0))}, nil},
		"a ready pod restarted long ago":                  {[]string{state(false, true, died("lastState", 1, 1))}, nil},
	} {
		d := newDeathWatch(&session{limits: client.DefaultLimits}, nil)
		for _, text := range c.states {
			raw, err := yaml.YAMLToJSON([]byte(text))
			must(t, err)
			d.see(change{key: fetch.ObjectKey{Namespace: "shop", Name: "db-0"}, raw: raw})
		}
		close(d.queue)
		var got []string
		for log := range d.queue {
			got = append(got, fmt.Sprint(log.file.number)+map[bool]string{true: " previous"}[log.Previous])
		}
		if diff := cmp.Diff(c.want, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}
