package compare

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/inquest/inquest/internal/base/lazy"
)

// This file reads the specs of custom resources. A dump has them whole, and a bundle only with --keep-specs.

// clusterLedgers are kinds in which Kubernetes or a network plugin keeps track of addresses, nodes and requests.
// They have no owner, but no person writes them, and they differ in every run.
var clusterLedgers = []string{
	"IPAddress", "VolumeAttachment", "CertificateSigningRequest", "APIRequestCount",
	"CiliumIdentity", "CiliumNode", "CiliumEndpointSlice", "IPAMBlock", "IPAMHandle", "BlockAffinity", "ClusterInformation",
}

func (d *deployed) isCustom() bool {
	return d.resource() != nil && d.Row() == nil && d.Group != "" && !slices.Contains(clusterLedgers, d.Kind)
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

func customFields(d *deployed) fields {
	if !d.isCustom() {
		return nil
	}
	r := newFieldReader(d)
	if spec := d.structure(); len(spec) > 0 {
		r.readCustom("spec", spec, d.origin.AllowListed)
	}
	return r.fields
}

// readCustom reads fields whose meaning is not known. isScrubbed is set if they come from a bundle.
func (r fieldReader) readCustom(path string, value any, isScrubbed bool) {
	switch value := value.(type) {
	case nil:
	case map[string]any:
		if len(value) == 0 {
			r.show("", path, "{}") // as in cert-manager's `selfSigned: {}`
		}
		for key, member := range value {
			r.readCustom(path+"."+key, member, isScrubbed)
		}
	case []any:
		for i, item := range value {
			r.readCustom(path+"["+strconv.Itoa(i)+"]", item, isScrubbed)
		}
	default:
		if text := fmt.Sprint(value); isHarmless(value) || isScrubbed && fitsInASentence(text) {
			r.show("", path, text)
		} else {
			r.hide("", path, text)
		}
	}
}

// isHarmless reports whether a value cannot be a secret: it is a switch, or a number that is too short for a PIN.
func isHarmless(value any) bool {
	const shortestPIN = 1000
	_, isSwitch := value.(bool)
	number, isNumber := value.(int64)
	return isSwitch || isNumber && number < shortestPIN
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
