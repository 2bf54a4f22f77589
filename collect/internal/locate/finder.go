package locate

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"k8s.io/client-go/tools/clientcmd"

	"github.com/inquest/inquest/collect/internal/fetch"
)

const (
	// globInterval is how often the patterns of --kubeconfig are matched again. A folder such as /tmp can be large.
	globInterval = time.Second
	// maxProcessFiles bounds how many kubeconfigs of the test's processes are watched. Beyond it, the oldest is
	// dropped.
	maxProcessFiles = 128
)

// Selection is a cluster that the flags ask for or, if there are none, the current context.
type Selection struct {
	// ID identifies the selection across calls of Look, even if it comes to lead to another cluster.
	ID string
	// If Err is set, the Candidate has only a Name.
	Candidate
	Err error
	// Flag is the flag that asks for the cluster, if one does. The cluster is then reported as missing if it never
	// answers.
	Flag string
	// IsLeftover is set if a --kubeconfig pattern matches nothing, or matched a file that is older than the run. Such a
	// cluster is not reported as missing.
	IsLeftover bool
}

// Sighting is what the kubeconfigs hold at one moment.
type Sighting struct {
	Selections []Selection
	// Candidates include those of the selections.
	Candidates []Candidate
}

// Finder watches the kubeconfigs of a run. It makes no request, and is for one goroutine.
type Finder struct {
	options fetch.Options
	began   time.Time

	matches   map[string][]string
	matchedAt time.Time
	// byID holds the kubeconfigs of the flags and of the environment.
	byID        map[string]*kubeconfig
	ofProcesses []*kubeconfig
	// older holds the servers that a kubeconfig named before the run.
	older map[string]bool
	// arrivals holds, for each selection's ID, the servers that its kubeconfig has named. The value says whether the
	// server first appeared as the current context.
	arrivals  map[string]map[string]bool
	hasLooked bool
	// inPod is the cluster that inquest runs in, if the run began with that one.
	inPod *Candidate
}

// NewFinder returns a Finder for a run that began at a time. Its first Look must come before the test starts.
func NewFinder(options fetch.Options, began time.Time) *Finder {
	return &Finder{options: options, began: began, byID: map[string]*kubeconfig{}, older: map[string]bool{}, arrivals: map[string]map[string]bool{}}
}

// Watch adds the files of a kubeconfig that one of the test's processes uses, and reports whether it is new.
func (f *Finder) Watch(files []string) bool {
	k := newKubeconfig(files, "")
	if slices.ContainsFunc(f.ofProcesses, func(other *kubeconfig) bool { return other.id() == k.id() }) {
		return false
	}
	f.ofProcesses = append(f.ofProcesses[max(0, len(f.ofProcesses)+1-maxProcessFiles):], k)
	return true
}

// Look reads the files that have changed.
func (f *Finder) Look() (seen Sighting) {
	if f.options.Config != nil {
		c, err := Candidate{Name: unnamed, Standing: Named}.identified(f.options)
		return Sighting{Selections: []Selection{{Candidate: c, Err: err, Flag: "Config"}}, Candidates: []Candidate{c}}
	}
	selected := f.selected()
	if !f.hasLooked {
		for _, k := range append(slices.Clip(selected), f.open(defaultFiles(), "")) {
			f.markOlder(k)
		}
	}
	seen.Selections = f.selections(selected)
	for _, selection := range seen.Selections {
		if selection.Err == nil {
			seen.Candidates = append(seen.Candidates, selection.Candidate)
		}
	}
	for _, k := range selected {
		seen.Candidates = append(seen.Candidates, f.added(k)...)
	}
	for _, k := range f.ofProcesses {
		if k.refresh(); k.modified.Before(f.began) {
			f.markOlder(k)
		}
		for _, c := range f.added(k) {
			c.FromProcess = !slices.ContainsFunc(seen.Candidates, func(other Candidate) bool { return other.Digest == c.Digest && !other.FromProcess })
			seen.Candidates = append(seen.Candidates, c)
		}
	}
	f.hasLooked = true
	return seen
}

// defaultFiles returns the kubeconfig that kubectl would use in this process.
func defaultFiles() []string {
	return absolute(clientcmd.NewDefaultClientConfigLoadingRules().Precedence, "")
}

// absolute resolves the files against a folder, or else against this process's own.
func absolute(files []string, folder string) (resolved []string) {
	for _, file := range files {
		if file == "" {
			continue
		}
		if !filepath.IsAbs(file) {
			file = filepath.Join(folder, file)
		}
		file, _ = filepath.Abs(file)
		resolved = append(resolved, file)
	}
	return resolved
}

func (f *Finder) open(files []string, given string) *kubeconfig {
	k := newKubeconfig(files, given)
	k = cmp.Or(f.byID[k.id()], k)
	f.byID[k.id()] = k
	k.refresh()
	return k
}

// selected returns the kubeconfigs that the flags name, or else the default one. A pattern that matches nothing
// stands for a missing file.
func (f *Finder) selected() (selected []*kubeconfig) {
	given := f.options.Kubeconfigs()
	if len(given) == 0 {
		return []*kubeconfig{f.open(defaultFiles(), "")}
	}
	if time.Since(f.matchedAt) >= globInterval {
		f.matches, f.matchedAt = map[string][]string{}, time.Now()
		for _, pattern := range given {
			f.matches[pattern] = expand(pattern)
		}
	}
	for _, pattern := range given {
		for _, file := range f.matches[pattern] {
			if k := f.open(absolute([]string{file}, ""), pattern); !slices.Contains(selected, k) {
				selected = append(selected, k)
			}
		}
	}
	return selected
}

// Refresh makes the next Look match the patterns again.
func (f *Finder) Refresh() { f.matchedAt = time.Time{} }

// expand returns the files that a pattern matches. If there is none, it returns the pattern itself as a file's name.
func expand(pattern string) []string {
	if _, err := os.Stat(pattern); err == nil {
		return []string{pattern}
	}
	matches, _ := filepath.Glob(pattern) // a malformed pattern is taken as a file's name
	matches = slices.DeleteFunc(matches, func(file string) bool {
		info, err := os.Stat(file)
		return err != nil || !info.Mode().IsRegular()
	})
	if len(matches) == 0 {
		return []string{pattern}
	}
	return matches
}

func (f *Finder) markOlder(k *kubeconfig) {
	for _, server := range k.servers {
		f.older[server] = true
	}
}

// added returns the contexts that were added during the run. One with a credential plugin counts only once it has been
// the current context: the test may have copied a user's whole kubeconfig, and a plugin can open a browser.
func (f *Finder) added(k *kubeconfig) (candidates []Candidate) {
	for _, context := range slices.Sorted(maps.Keys(k.servers)) {
		if f.older[k.servers[context]] && !k.offered[context] {
			continue
		}
		c, err := k.candidate(context)
		mayBeTried := !c.HasPlugin || k.offered[context] || context == k.config.CurrentContext
		if err == nil && mayBeTried {
			k.offered[context] = true
			candidates = append(candidates, c)
		}
	}
	return candidates
}
