package table

import (
	"cmp"
	"slices"
	"strings"
)

var (
	phase = computed("Status", func(r row) string {
		if r.Has("metadata.deletionTimestamp") {
			return "Terminating"
		}
		return r.Text("status.phase")
	})
	attributesClass = field("VolumeAttributesClass", "spec.volumeAttributesClassName", unset)
	volumeMode      = wide(field("VolumeMode", "spec.volumeMode", unset))
)

// accessModes is a column for the modes under the spec or the status.
func accessModes(part string) column {
	return computed("Access Modes", func(r row) string {
		var short []string
		for _, mode := range [][2]string{{"ReadWriteOnce", "RWO"}, {"ReadOnlyMany", "ROX"}, {"ReadWriteMany", "RWX"}, {"ReadWriteOncePod", "RWOP"}} {
			if slices.Contains(r.Texts(part+".accessModes"), mode[0]) {
				short = append(short, mode[1])
			}
		}
		return strings.Join(short, ",")
	})
}

func volumeClaim(volume row) string {
	if !volume.Has("spec.claimRef") {
		return ""
	}
	return volume.Text("spec.claimRef.namespace") + "/" + volume.Text("spec.claimRef.name")
}

func storageClassName(class row) string {
	marks := class.Part("metadata.annotations")
	if marks["storageclass.kubernetes.io/is-default-class"] == "true" || marks["storageclass.beta.kubernetes.io/is-default-class"] == "true" {
		return class.Text("metadata.name") + " (default)"
	}
	return class.Text("metadata.name")
}

func tokenAudiences(driver row) string {
	return cmp.Or(strings.Join(textsOf(driver.Parts("spec.tokenRequests"), "audience"), ","), unset)
}

func driverModes(driver row) string {
	return cmp.Or(strings.Join(driver.Texts("spec.volumeLifecycleModes"), ","), none)
}
