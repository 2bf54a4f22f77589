package redact

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"strings"

	"github.com/inquest/inquest/internal/kube/tools"
)

var (
	// droppedAnywhere are fields that hold manifests or key material. Package tools adds the deployers' own.
	droppedAnywhere = wordSet(`caBundle`)
	// droppedUnder lists such fields by their parent. A whole object has the parent "".
	droppedUnder = map[string]map[string]bool{
		"":     wordSet(`data stringData binaryData`),
		"spec": wordSet(`valuesContent`),
	}
	// identityKeys hold names, enums and times. The analysis matches objects by these fields, so their values are
	// scrubbed with Identifier and not with Text.
	identityKeys = wordSet(`name namespace generateName uid kind apiVersion resourceVersion image imageID containerID
		type status reason phase digest revision fieldPath chart version chartVersion appVersion
		time timestamp firstDeployed lastDeployed deleted lastStarted lastCompleted names`)
	identitySuffixes = []string{"Name", "Namespace", "Time", "Timestamp", "At", "UID", "/name", "/namespace", "/release-name", "/release-namespace", "/tracking-id"}
	// freeMaps have keys that users choose and that say nothing about their values: a quota on
	// "secrets" is a quantity.
	freeMaps  = wordSet(`labels matchLabels selector nodeSelector hard used limits requests capacity allocatable overhead usage`)
	labelMaps = wordSet(`labels matchLabels selector nodeSelector`)
	// quantityMaps are left alone, as a masked quantity would not decode.
	quantityMaps = wordSet(`hard used limits requests capacity allocatable allocatedResources overhead usage`)
)

func isDroppedUnder(parent, key string) bool {
	return droppedUnder[parent][key] || tools.DropsUnder(parent, key)
}

// isDropped reports whether a field must not be written at all.
func isDropped(parent, key string) bool {
	return droppedAnywhere[key] || tools.DropsAnywhere(key) || isDroppedUnder(parent, key)
}

// LearnObject learns the secrets in a decoded Kubernetes object, and declares its names and images public. Call it on
// every object before calling Object, which removes the fields that LearnObject reads.
func (r *Redactor) LearnObject(obj map[string]any) {
	var l objectLearner
	l.walk(obj, "")
	switch obj["kind"] {
	case "Secret":
		l.fromSecret(obj)
	case "ConfigMap":
		l.fromSettings(obj["data"])
	}
	r.Keep(l.names...)
	r.show(l.labels)
	r.LearnData(l.data...)
	r.Learn(l.secrets...)
	r.Learn(SourceSecrets(obj)...)
}

type objectLearner struct {
	secrets secretList
	names   []string
	// data are the secrets found in Secrets, ConfigMaps, annotations, labels and the like, which go to LearnData.
	// labels are the label values that are not secret.
	data, labels []string
}

func (l *objectLearner) fromSettings(settings any) {
	entries, _ := settings.(map[string]any)
	for key, value := range entries {
		if text, _ := value.(string); len(text) >= minShort && !embedsManifest(key, text) {
			l.data = append(l.data, ConfigSecrets(key, text)...)
		}
	}
}

// fromLabels sorts label values into secrets and values that stay readable. Ordinary labels must not be masked, since a
// selector with a masked value would match nothing.
func (l *objectLearner) fromLabels(labels map[string]any) {
	for key, value := range labels {
		if text, _ := value.(string); isSecretLabel(key, text) {
			l.data = append(l.data, text)
		} else if !isRandomWord(text) {
			l.labels = append(l.labels, text)
		}
	}
}

// isSecretLabel is true of "api-token: Zx81kQ0p3", but not of "secret: db-login" or a hash in "secret-hash".
func isSecretLabel(key, value string) bool {
	isSecretKey := classifyKey(key) != plainKey && endsInSecretWord(key) && !strings.HasSuffix(key, "hash")
	return isSecretKey && looksLikeCredential(value)
}

// fromVariable learns the value of an env entry whose name only hints at a secret, such as GH_PAT.
func (l *objectLearner) fromVariable(entry any) {
	variable, _ := entry.(map[string]any)
	name, _ := variable["name"].(string)
	value, _ := variable["value"].(string)
	l.data = append(l.data, HintedSecrets(name, value)...)
}

func (l *objectLearner) walk(v any, key string) {
	switch v := v.(type) {
	case string:
		isAddress := key == "image" || key == "url"
		if isAddress && strings.Contains(v, "@") && !IsImageReference(v) {
			l.secrets.fromString(v, false)
		}
		if isPublicName(key) && isIdentity(key, v) && Identifier(v) == v {
			l.names = append(l.names, v)
		}
	case []any:
		for _, item := range v {
			l.walk(item, key)
		}
	case map[string]any:
		if labelMaps[key] {
			l.fromLabels(v)
		}
		l.data = append(l.data, commandSecrets(v)...)
		for child, value := range v {
			l.walkMember(value, key, child)
		}
	}
}

// walkMember learns from the value of one key in a map. parent is the key of the map itself, or "" at the top of an object.
func (l *objectLearner) walkMember(value any, parent, key string) {
	if variables, ok := value.([]any); ok && key == "env" {
		for _, variable := range variables {
			l.fromVariable(variable)
		}
	}
	switch {
	case key == managedFields:
	case key == "annotations":
		l.fromSettings(value)
		l.walk(value, key)
	case parent == "" && (key == "data" || key == "binaryData"): // the keys of data are not fields of the object
	case key == "env", key == "args", key == "command", key == "httpHeaders":
		l.secrets.fromValues(value, key, false)
	case parent != "" && isDroppedUnder(parent, key):
		l.secrets.fromValues(value, key, false)
		l.data = append(l.data, placedSecrets(value)...)
	default:
		l.walk(value, key)
	}
}

func isPublicName(key string) bool {
	switch key {
	case "name", "namespace", "image", "chart":
		return true
	}
	return strings.HasSuffix(key, "Name") || strings.HasSuffix(key, "Namespace")
}

func (l *objectLearner) fromSecret(secret map[string]any) {
	if secret["type"] == tools.HelmStorageType {
		return // an encoded Helm release, whose secrets are learned when it is decoded
	}
	for _, field := range []string{"data", "stringData"} {
		values, _ := secret[field].(map[string]any)
		for key, value := range values {
			text, _ := value.(string)
			if decoded, err := base64.StdEncoding.DecodeString(text); err == nil && field == "data" {
				text = string(decoded)
			}
			l.data = append(l.data, DataSecrets(key, text)...)
		}
	}
}

// Object sanitises a decoded Kubernetes object in place. The result still decodes into its Go type.
func (r *Redactor) Object(obj map[string]any) {
	if r.keepsSpecs {
		r.cleanKeepingSpecs(obj)
		return
	}
	r.cleanMap(obj, "", false)
}

func (r *Redactor) cleanMap(m map[string]any, parent string, inSecret bool) {
	if _, embedded := m["apiVersion"]; embedded && m["kind"] != nil {
		parent = ""
	}
	maskCommand(m)
	reduceManagers(m)
	for key, value := range m {
		isManifestCopy := parent == "annotations" && embedsManifest(key, value)
		if isDropped(parent, key) || isManifestCopy {
			delete(m, key)
			continue
		}
		if text, ok := value.(string); ok && quantityMaps[parent] && isQuantity(text) {
			continue
		}
		if text, ok := value.(string); ok && labelMaps[parent] && isSecretLabel(key, text) {
			m[key] = maskedLabel
			continue
		}
		kind := plainKey
		if !freeMaps[parent] {
			kind = memberKind(m, parent, key, inSecret)
		}
		if text, ok := value.(string); ok && isSecretMember(m, parent, key, text, kind) {
			m[key] = Mask
			isPlainVariable := envLists[parent] && kind == plainKey
			if name := nameOfVariable(m, key); r.keepsSpecs && isPlainVariable && !namesSecret(name) {
				m[key] = r.cleanSetting(name, text)
			}
			continue
		}
		m[key] = r.clean(value, key, kind)
	}
}

// isSecretMember reports whether text, the value of key in m, must be masked. parent is the key of m itself.
func isSecretMember(m map[string]any, parent, key, text string, kind keyKind) bool {
	return hidesValue(parent, key, text, kind) && !holdsPlace(m, parent, key) || isPIN(m, key)
}

// maskedLabel replaces a secret label value. Mask cannot, since brackets are not valid in a label.
const maskedLabel = "redacted"

// isPIN reports whether a member is the value of a variable such as ADMIN_PIN, which hidesValue takes for a harmless number.
func isPIN(m map[string]any, key string) bool {
	if key != "value" {
		return false
	}
	name, _ := m["name"].(string)
	value, _ := m[key].(string)
	return len(value) >= minShort && digits.all(value) && namesSecret(name)
}

// IsChecksum recognises the annotations by which charts restart their pods, such as checksum/secret.
func IsChecksum(key string) bool {
	return strings.HasPrefix(key, "checksum/") || strings.HasSuffix(key, "/checksum")
}

// hidesValue reports whether text must be masked whatever it looks like. That is so for the value of an HTTP header,
// for an env value that is not plainly harmless, and for a checksum annotation, which could be used to guess a short
// secret.
func hidesValue(parent, key, text string, kind keyKind) bool {
	switch {
	case text == "":
		return false
	case parent == "annotations":
		return IsChecksum(key)
	case parent == "httpHeaders":
		return key == "value"
	case envLists[parent]:
		return key != "name" && (kind != plainKey || !isHarmless(text))
	}
	return false
}

func (r *Redactor) clean(v any, key string, kind keyKind) any {
	switch v := v.(type) {
	case string:
		return r.cleanString(v, key, kind)
	case map[string]any:
		r.cleanMap(v, key, kind != plainKey)
	case []any:
		// Go backwards, so that a flag has not been masked yet when its argument is judged.
		for i := len(v) - 1; i >= 0; i-- {
			if arg, _ := v[i].(string); hasJoinedPassword(arg, stringsBefore(v, i)) && !isPlaceholder(arg[len("-p"):]) {
				v[i] = "-p" + Mask
				continue
			}
			v[i] = r.clean(v[i], key, cmp.Or(argumentKind(v, i), kind))
		}
	}
	return v
}

func (r *Redactor) cleanString(s, key string, kind keyKind) string {
	switch {
	case kind != plainKey && r.isSecret(key, kind, s):
		return Mask
	case isIdentity(key, s):
		return Identifier(s)
	}
	return r.Text(withoutHookToken(key, s))
}

func (r *Redactor) isSecret(key string, kind keyKind, value string) bool {
	r.mu.RLock()
	defer r.mu.RUnlock()
	sc := scanner{public: r.public}
	return sc.isSecret(key, kind, value)
}

// isIdentity reports whether a field holds a name, an enum or a time. It checks the value as well as the key, since a
// custom resource may put anything under such a key.
func isIdentity(key, value string) bool {
	if !identityKeys[key] && !hasAnySuffix(key, identitySuffixes) || !nameChars.all(value) {
		return false
	}
	return !strings.Contains(value, "://") || !strings.Contains(value, "@") || strings.Contains(value, "@sha256:")
}

var quantityChars = charsOf(decimal + ".+-eEinumkKMGTP")

func isQuantity(s string) bool { return quantityChars.all(s) }

// embedsManifest reports whether an annotation holds a copy of an object, as kubectl, kapp and Rancher write.
func embedsManifest(key string, value any) bool {
	if strings.Contains(key, "last-applied") || strings.HasSuffix(key, "/original") || strings.HasSuffix(key, "/applied") {
		return true
	}
	text, _ := value.(string)
	if strings.Contains(text, "apiVersion:") && strings.Contains(text, "kind:") {
		return true
	}
	var doc struct{ Spec, Data, StringData json.RawMessage }
	return strings.HasPrefix(text, "{") && json.Unmarshal([]byte(text), &doc) == nil &&
		len(doc.Spec)+len(doc.Data)+len(doc.StringData) > 0
}
