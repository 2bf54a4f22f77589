package compare

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/inquest/inquest/internal/base/lazy"
)

// This file reads custom resources. A dump has them whole. A bundle has their specs only with --keep-specs, and never
// their other top-level fields.

// clusterLedgers are kinds in which Kubernetes or an add-on keeps track of addresses, nodes, requests and scans.
// They have no owner, but no person writes them, and they differ in every run.
var clusterLedgers = []string{
	"IPAddress", "VolumeAttachment", "CertificateSigningRequest", "APIRequestCount", "CSIStorageCapacity", "RangeAllocation",
	"PolicyReport", "ClusterPolicyReport",
	"CiliumIdentity", "CiliumNode", "CiliumEndpointSlice", "IPAMBlock", "IPAMHandle", "BlockAffinity", "ClusterInformation",
}

// isCustom reports whether the object is of a kind whose fields are not known here. Of the core group, that is only a
// LimitRange, since the cluster itself makes the other kinds.
func (d *deployed) isCustom() bool {
	isWritten := d.Group != "" && !slices.Contains(clusterLedgers, d.Kind) || d.Kind == "LimitRange"
	return d.resource() != nil && d.Row() == nil && isWritten
}

// uidOrTime matches what a controller puts in a name to make it unique.
var uidOrTime = lazy.Regexp(`[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|\d{10}`)

// hasGeneratedName reports whether a controller made a custom resource, although it has no owner. Longhorn names a
// Volume pvc-UID, and Velero names a Backup daily-20260102100000.
func (d *deployed) hasGeneratedName() bool { return d.isCustom() && uidOrTime.MatchString(d.Name) }

// hasOnlyAllowList reports whether the object is a custom resource of which a bundle kept only a few fields.
func (d *deployed) hasOnlyAllowList() bool {
	return d.isCustom() && d.origin.AllowListed && !d.origin.HasSpec
}

// whyNotWhole says why some of a custom resource's settings cannot be compared. It returns "" if all can.
// The first version is that of the compared run.
func whyNotWhole(versions []version) string {
	const lacksSpecs = "Specs of custom resources not compared, since "
	hasNoSpec := func(v version) bool { return v.isCustom() && v.origin.AllowListed && len(v.structure()) == 0 }
	switch ours, theirs := versions[0].hasOnlyAllowList(), slices.ContainsFunc(versions[1:], version.hasOnlyAllowList); {
	case ours && theirs:
		return lacksSpecs + "no run was collected with --keep-specs"
	case ours:
		return lacksSpecs + "this run was collected without --keep-specs"
	case theirs:
		return lacksSpecs + "no green run was collected with --keep-specs"
	case slices.ContainsFunc(versions, hasNoSpec):
		return "Custom resources that have no spec not compared, since a bundle does not keep their other fields"
	}
	return ""
}

// readCustom reads fields whose meaning is not known. isScrubbed is set if they come from a bundle.
func (r fieldReader) readCustom(path string, value any, isScrubbed bool) {
	switch value := value.(type) {
	case nil:
	case map[string]any:
		if len(value) == 0 {
			r.showPath(spot{path: path}, "", "{}") // as in cert-manager's `selfSigned: {}`
		}
		for key, member := range value {
			r.readCustom(path+"."+key, member, isScrubbed)
		}
	case []any:
		for i, item := range value {
			r.readCustom(path+"["+strconv.Itoa(i)+"]", item, isScrubbed)
		}
	default:
		text := fmt.Sprint(value)
		isShown := isHarmless(value) || isScrubbed && fitsInASentence(text)
		r.showPath(spot{path: path, isHidden: !isShown}, "", text)
	}
}

// measure matches a duration such as 1h30m, and a size such as 10Gi.
var measure = lazy.Regexp(`^(?:(?:\d{1,3}(?:ms|s|m|h)){1,3}|\d{1,3}[KMGT]i)$`)

// isHarmless reports whether a value cannot be a secret: it is a switch, a duration, a size, or a number that is too
// short for a PIN.
func isHarmless(value any) bool {
	const shortestPIN = 1000
	_, isSwitch := value.(bool)
	number, isNumber := value.(int64)
	text, _ := value.(string)
	return isSwitch || isNumber && number < shortestPIN || measure.MatchString(text)
}

func fitsInASentence(text string) bool {
	const longest = 100
	return text != "" && len(text) <= longest && !strings.Contains(text, "\n")
}

// keepCommonFields drops the fields that any version lacks. It is for versions that may lack a field only because a
// bundle did not keep it.
func keepCommonFields(versions []version) {
	for _, v := range versions {
		maps.DeleteFunc(v.fields, func(name string, _ field) bool {
			return slices.ContainsFunc(versions, func(other version) bool { return !other.fields.has(name) })
		})
	}
}
