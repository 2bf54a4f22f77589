package kube

import (
	"strings"

	"github.com/inquest/inquest/internal/base/lazy"
	"github.com/inquest/inquest/internal/kube/kinds"
)

// suffixLetter is the alphabet of generated suffixes. It has no vowels, which tells them from words.
const suffixLetter = `[bcdfghjklmnpqrstvwxz2456789]`

var generatedNames = []struct {
	child  *kinds.Kind
	owners []*kinds.Kind
	shape  *lazy.Pattern
}{
	{kinds.Pod, []*kinds.Kind{kinds.Job, kinds.DaemonSet, kinds.ReplicaSet}, lazy.Regexp(`^(.+)-` + suffixLetter + `{5}$`)},
	{kinds.Pod, []*kinds.Kind{kinds.Deployment}, lazy.Regexp(`^(.+)-` + suffixLetter + `{5,10}-` + suffixLetter + `{5}$`)},
	{kinds.Pod, []*kinds.Kind{kinds.StatefulSet}, lazy.Regexp(`^(.+)-\d+$`)},
	{kinds.ReplicaSet, []*kinds.Kind{kinds.Deployment}, lazy.Regexp(`^(.+)-` + suffixLetter + `{5,10}$`)},
	{kinds.Job, []*kinds.Kind{kinds.CronJob}, lazy.Regexp(`^(.+)-\d{8}$`)},
}

// A Deployment's pod has a hash in the middle of its name, where a CronJob's pod has a number.
var (
	deploymentPod = lazy.Regexp(`-` + suffixLetter + `{8,10}-` + suffixLetter + `{5}$`)
	cronJobPod    = lazy.Regexp(`-\d{8}-\w{5}$`)
)

// IsNamedLikeAReplica reports whether a pod's name is of the form that a Deployment gives, such as cart-7fc9cd9f87-b8fjz.
func IsNamedLikeAReplica(pod string) bool {
	return deploymentPod.MatchString(pod) && !cronJobPod.MatchString(pod)
}

var countOrSuffix = lazy.Regexp(`^(\d+|retry|` + suffixLetter + `{5,10})$`)

// Stem returns the words of a name up to the first that is a number or was generated. It is the same for all attempts
// at one task: installer for installer-4-node1 and installer-5-retry-1-node1.
func Stem(name string) string {
	words := strings.Split(name, "-")
	for i := 1; i < len(words); i++ {
		if countOrSuffix.MatchString(words[i]) {
			return strings.Join(words[:i], "-")
		}
	}
	return name
}

// Owner is an object that a name may have been generated from.
type Owner struct {
	Kind *kinds.Kind
	Name string
}

// OwnersByName returns the objects that a name may have been generated from, nearest first.
func OwnersByName(child *kinds.Kind, name string) (owners []Owner) {
	for _, generated := range generatedNames {
		if generated.child != child {
			continue
		}
		match := generated.shape.FindStringSubmatch(name)
		if match == nil {
			continue
		}
		for _, kind := range generated.owners {
			owners = append(owners, Owner{kind, match[1]})
		}
	}
	return owners
}

// WithoutGeneratedSuffix returns the name of the outermost workload that a name was generated from.
func WithoutGeneratedSuffix(kind *kinds.Kind, name string) string {
	owners := OwnersByName(kind, name)
	if len(owners) == 0 {
		return name
	}
	name = owners[0].Name
	if kind == kinds.Pod {
		return WithoutGeneratedSuffix(kinds.Job, WithoutGeneratedSuffix(kinds.ReplicaSet, name))
	}
	return name
}
