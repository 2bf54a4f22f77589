package compare

import (
	"slices"
	"strings"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/secret/digest"
	"github.com/inquest/inquest/internal/secret/redact"
)

// This file compares the env values that a bundle has masked, by the digests that it keeps in their place.

// maskedEnv returns the names of an object's variables whose values are masked.
func (d *deployed) maskedEnv() (names []string) {
	spec := podSpecOf(d.object)
	for _, container := range slices.Concat(spec.InitContainers, spec.Containers) {
		for _, env := range container.Env {
			// A secret such as API_TOKEN is never compared, so nothing is lost if a support bundle hides it.
			isHiddenSetting := strings.Contains(env.Value, supportBundleMask) && !redact.IsSecretMember(nil, "", env.Name, false)
			if strings.Contains(env.Value, redact.Mask) || isHiddenSetting {
				names = append(names, env.Name)
			}
		}
	}
	return names
}

// envValues returns an object's env values or their digests, or nil if it has neither.
func (d *deployed) envValues() *digest.Values {
	if w, isWorkload := d.object.Value.(*bundle.Workload); isWorkload && !w.EnvValues.IsZero() {
		return w.EnvValues
	}
	if len(d.maskedEnv()) > 0 {
		return nil
	}
	return digest.OfEnv(d.Namespace, podSpecOf(d.object))
}

// someEnvValue is the field for all the env values of a workload together.
const someEnvValue = "an env value"

// addMaskedEnv adds fields for the masked env values to each version of an object. It returns false if they cannot be compared.
func addMaskedEnv(versions []version) bool {
	var masked []string
	for _, v := range versions {
		masked = append(masked, v.maskedEnv()...)
	}
	// If a variable is missing from some version, it was added or removed. That is reported without comparing its
	// value.
	masked = slices.DeleteFunc(masked, func(name string) bool {
		return slices.ContainsFunc(versions, func(v version) bool { return !v.setsEnv(name) })
	})
	if len(masked) == 0 {
		return true
	}
	detail, ours := digest.ByPath, versions[0].envValues()
	for _, v := range versions[1:] {
		detail = min(detail, ours.DetailWith(v.envValues()))
	}
	for _, v := range versions {
		switch values := v.envValues(); detail {
		case digest.None:
			return false
		case digest.AsAWhole:
			v.fields[someEnvValue] = field{value: values.Whole(v.pass.Index.ScrubForDigest)}
		case digest.ByPath:
			paths := values.ByPath()
			for _, name := range masked {
				v.fields["the value of env "+name] = field{value: paths[name]}
			}
		}
	}
	return true
}

func (d *deployed) setsEnv(name string) bool {
	spec := podSpecOf(d.object)
	for _, container := range slices.Concat(spec.InitContainers, spec.Containers) {
		for _, env := range container.Env {
			if env.Name == name && env.Value != "" {
				return true
			}
		}
	}
	return false
}

// withoutRepeatedEnv drops someEnvValue from the changed fields if a named variable has changed too, since that
// explains why the digest of all values differs.
func withoutRepeatedEnv(changed []string) []string {
	if !slices.ContainsFunc(changed, func(name string) bool { return strings.HasPrefix(name, "env ") }) {
		return changed
	}
	return slices.DeleteFunc(changed, func(name string) bool { return name == someEnvValue })
}
