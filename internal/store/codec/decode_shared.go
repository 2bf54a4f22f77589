package codec

import (
	"bytes"
	"sync"
	"time"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inquest/inquest/internal/base/jsonlist"
)

// A decoder decodes consecutive items of one list. Replicas are mostly identical, so it decodes a repeated part once
// and lets the objects share it. That halves both the time and the memory for a large cluster.
type decoder struct {
	options jsonv2.Options
	forget  []func()
	// lastSpec is that of the last pod or template.
	lastSpec *corev1.PodSpec
	// lastStart is the text of the last item up to its kind and apiVersion. An item that starts with the same text has
	// the type lastType.
	lastStart []byte
	lastType  metav1.TypeMeta
}

var decoders = sync.Pool{New: func() any {
	d := &decoder{}
	d.options = jsonv2.JoinOptions(jsonlist.Lenient, jsonv2.WithUnmarshalers(jsonv2.JoinUnmarshalers(
		jsonv2.UnmarshalFromFunc(decodeTime), skipped[[]metav1.ManagedFieldsEntry](),
		shared[map[string]string](d), shared[[]metav1.OwnerReference](d), shared[[]corev1.Container](d), shared[[]corev1.Volume](d),
		shared[[]corev1.Toleration](d), shared[corev1.Affinity](d), shared[corev1.ResourceList](d), shared[[]corev1.VolumeMountStatus](d),
		exactLength[corev1.PodCondition](), exactLength[corev1.ContainerStatus](),
	)))
	return d
}}

// reset ends the sharing: objects decoded afterwards share no memory with earlier ones.
func (d *decoder) reset() {
	for _, forget := range d.forget {
		forget()
	}
	d.lastSpec, d.lastStart = nil, nil
}

// shared returns an unmarshaler that decodes identical JSON once and reuses the value. It ignores the random suffix in
// the name of the service account token's volume.
func shared[T any](d *decoder) *jsonv2.Unmarshalers {
	known, key := map[string]T{}, []byte(nil)
	d.forget = append(d.forget, func() { clear(known) })
	return jsonv2.UnmarshalFromFunc(func(tokens *jsontext.Decoder, into *T) error {
		text, err := tokens.ReadValue()
		key = withoutTokenSuffix(append(key[:0], text...))
		value, found := known[string(key)]
		if !found && err == nil {
			if err = jsonv2.Unmarshal(text, &value, jsonlist.Lenient); err == nil {
				known[string(key)] = value
			}
		}
		*into = value
		return err
	})
}

var tokenVolume = []byte(`"kube-api-access-`)

// withoutTokenSuffix blanks, in place, the random end of a volume name such as kube-api-access-x7k2p.
func withoutTokenSuffix(text []byte) []byte {
	const suffix = len("x7k2p")
	for rest := text; ; {
		_, rest, _ = bytes.Cut(rest, tokenVolume)
		if len(rest) == 0 {
			return text
		}
		if bytes.IndexByte(rest, '"') == suffix {
			clear(rest[:suffix])
		}
	}
}

// exactLength decodes a list of large structs with no room to spare, and without growing it on the way.
func exactLength[T any]() *jsonv2.Unmarshalers {
	type scratchList []T // a distinct type, or this unmarshaler would call itself
	var scratch scratchList
	return jsonv2.UnmarshalFromFunc(func(tokens *jsontext.Decoder, into *[]T) error {
		if tokens.PeekKind() != '[' {
			return jsonv2.SkipFunc
		}
		err := jsonv2.UnmarshalDecode(tokens, &scratch)
		*into = append(make([]T, 0, len(scratch)), scratch...)
		clear(scratch)
		return err
	})
}

// skipped returns an unmarshaler that reads past a value of type T without decoding it.
func skipped[T any]() *jsonv2.Unmarshalers {
	return jsonv2.UnmarshalFromFunc(func(tokens *jsontext.Decoder, _ *T) error {
		_, err := tokens.ReadValue()
		return err
	})
}

// decodeTime does what metav1.Time does, without a second JSON decoder for each time.
func decodeTime(tokens *jsontext.Decoder, into *metav1.Time) error {
	text, err := tokens.ReadValue()
	if err != nil {
		return err
	}
	var parsed time.Time
	if text.Kind() != '"' || parsed.UnmarshalText(bytes.Trim(text, `"`)) != nil {
		return into.UnmarshalJSON(text)
	}
	into.Time = parsed.Local()
	return nil
}
