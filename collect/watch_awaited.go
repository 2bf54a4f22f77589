package collect

import (
	"slices"

	"github.com/inquest/inquest/internal/kinds"
)

// resolveAwaited is resolve for a kind to wait for. As for kubectl, one of Kubernetes's own hides its namesakes:
// pods are not also the metrics of pods. Of custom namesakes all count, since the wrong one could pass the wait.
// A HelmRelease is always Flux's.
func (d discovery) resolveAwaited(name string) ([]resource, error) {
	row := kinds.Spelled(name)
	if row.IsListed() && !row.Custom || row == kinds.HelmRelease {
		return []resource{resourceOf(row)}, nil
	}
	found, err := d.resolve(name)
	if err != nil && row.IsListed() {
		// The feed will say why it cannot be had.
		return []resource{resourceOf(row)}, nil
	}
	if i := slices.IndexFunc(found, func(r resource) bool { return isBuiltIn(r.group) }); i >= 0 {
		found = found[i : i+1]
	}
	for i, r := range found {
		r.custom = !isBuiltIn(r.group) // an upgrade of its CRD may change the version while it is watched
		found[i] = r.asStandard()
	}
	return found, err
}

// startAwaited reports whether the cluster knows the name.
func (f *kindFinder) startAwaited(d discovery, name string) bool {
	resources, err := d.resolveAwaited(name)
	f.onResolved(name, resources, err)
	f.startNew(resources)
	return err == nil
}
