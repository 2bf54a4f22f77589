package redact

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/inquest/inquest/internal/base/lazy"
	"github.com/inquest/inquest/internal/kube/tools"
)

// This file reduces an object to a list of allowed fields. It is for kinds that might hold a secret anywhere.

const (
	// anyKey stands in a path for every key of a map.
	anyKey = "*"
	// evenIfEmpty ends the path of a map whose presence matters, such as Argo CD's "automated: {}".
	evenIfEmpty = "{}"
	// everything ends the path of a field that is kept whole.
	everything = "**"
	// omittedMark is the only key of a status whose fields were all dropped. Without a status, the object would look as
	// if no operator had reported on it.
	omittedMark = "inquestOmitted"
)

const acmeGroup = "acme.cert-manager.io"

var (
	identityPaths = slices.Concat(
		pathsUnder("", "apiVersion kind"),
		pathsUnder("metadata", `name namespace uid resourceVersion generation labels.* finalizers
			creationTimestamp deletionTimestamp deletionGracePeriodSeconds`),
		pathsUnder("metadata."+managedFields, managerFields),
		pathsUnder("metadata.ownerReferences", "apiVersion kind name uid controller blockOwnerDeletion"),
	)
	statePaths = slices.Concat(
		pathsUnder("spec", "suspend"),
		pathsUnder("status", `observedGeneration phase state status health updateStatus printableStatus
			health.status sync.status`),
		pathsUnder("status", strings.Join(tools.StatusFields("phase"), " ")),
		conditionPaths("type status reason severity lastTransitionTime observedGeneration"),
	)
	messagePaths = slices.Concat(
		pathsUnder("status", "message reason phaseReason error health.message sync.message"),
		pathsUnder("status", strings.Join(tools.StatusFields("message"), " ")),
		conditionPaths("message"),
	)
	keptAnnotations = wordSet(`cert-manager.io/certificate-name cert-manager.io/certificate-revision`)
)

// pathsUnder puts a parent before each of the fields. Both are written with dots.
func pathsUnder(parent, fields string) (paths [][]string) {
	for field := range strings.FieldsSeq(fields) {
		paths = append(paths, strings.Split(strings.TrimPrefix(parent+"."+field, "."), "."))
	}
	return paths
}

// conditionPaths returns the paths of the fields in status.conditions, and in the conditions one level further down,
// such as those of a Gateway's listeners.
func conditionPaths(fields string) [][]string {
	return append(pathsUnder("status.conditions", fields), pathsUnder("status.*.conditions", fields)...)
}

// AllowListed is for an object that might hold a secret in any field. It returns a copy with only the object's
// identity, its state and the fields at the further paths. The copy must still be scrubbed with Object.
//
// A path passes through lists, and "*" in it stands for every key of a map. Only scalars are kept at its end.
// A path that ends in "{}" keeps the map there even if it is empty.
func AllowListed(object map[string]any, further [][]string) map[string]any {
	kept := pickMembers(object, slices.Concat(identityPaths, annotationPaths(object), statePaths, messagePaths, further))
	if status, ok := kept["status"].(map[string]any); ok {
		maskOwnSecrets(status, object)
	} else if status, _ := object["status"].(map[string]any); len(status) > 0 {
		kept["status"] = map[string]any{omittedMark: true}
	}
	return kept
}

// IsAllowListed reports whether AllowListed keeps a field of the spec or status, given the further paths.
func IsAllowListed(field []string, further [][]string) bool {
	return slices.ContainsFunc(slices.Concat(statePaths, messagePaths, further), func(path []string) bool {
		return slices.EqualFunc(path, field, func(kept, key string) bool { return kept == key || kept == anyKey })
	})
}

func annotationPaths(object map[string]any) (paths [][]string) {
	metadata, _ := object["metadata"].(map[string]any)
	annotations, _ := metadata["annotations"].(map[string]any)
	for key := range annotations {
		if keptAnnotations[key] || tools.KeepsAnnotation(key) {
			paths = append(paths, []string{"metadata", "annotations", key})
		}
	}
	return paths
}

// pick returns what the paths reach of a value, and false if that is nothing.
func pick(value any, paths [][]string) (any, bool) {
	if slices.ContainsFunc(paths, keepsEverything) {
		return runtime.DeepCopyJSONValue(value), value != nil
	}
	switch value := value.(type) {
	case map[string]any:
		members := pickMembers(value, paths)
		return members, len(members) > 0 || slices.ContainsFunc(paths, func(path []string) bool { return slices.Equal(path, []string{evenIfEmpty}) })
	case []any:
		var items []any
		for _, item := range value {
			if kept, ok := pick(item, paths); ok {
				items = append(items, kept)
			}
		}
		return items, len(items) > 0
	case string, bool, int64, float64:
		return value, slices.ContainsFunc(paths, func(path []string) bool { return len(path) == 0 })
	}
	return nil, false
}

func keepsEverything(path []string) bool { return len(path) == 1 && path[0] == everything }

// pickMembers returns the members of an object that lie on one of the paths.
func pickMembers(object map[string]any, paths [][]string) map[string]any {
	members := map[string]any{}
	var rests [][]string
	for key, value := range object {
		rests = rests[:0]
		for _, path := range paths {
			if len(path) > 0 && (path[0] == key || path[0] == anyKey) {
				rests = append(rests, path[1:])
			}
		}
		if len(rests) == 0 {
			continue
		}
		if url, ok := value.(string); ok && key == "repoURL" {
			value = withoutUser(url)
		}
		if kept, ok := pick(value, rests); ok {
			members[key] = kept
		}
	}
	return members
}

// maskOwnSecrets masks the secrets of an object's spec and status wherever its status quotes them. It masks even those
// that look like names.
func maskOwnSecrets(status, object map[string]any) {
	spec, _ := object["spec"].(map[string]any)
	var secrets secretList
	secrets.fromValues(spec, "spec", false)
	secrets = append(secrets, statusSecrets(object["status"])...)
	secrets.add(challengeKey(object))
	if len(secrets) == 0 {
		return
	}
	own := New()
	own.LearnObject(object) // for its names, which a password may equal
	own.Learn(secrets...)
	own.cleanMap(status, "status", false)
}

// stateOrSentence matches a state or a sentence. A status may have one under a secret-like key, and it is no secret:
// for example, credentials.phase is Expired.
var stateOrSentence = lazy.Regexp(`^(([A-Z][a-z]{2,})+|[A-Z]{1,12}|.* .*)$`)

func statusSecrets(status any) (secrets secretList) {
	secrets.fromValues(status, "status", false)
	return slices.DeleteFunc(secrets, stateOrSentence.MatchString)
}
