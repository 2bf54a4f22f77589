package redact

import (
	"reflect"
	"testing"

	"sigs.k8s.io/yaml"
)

func TestAllowListed(t *testing.T) {
	for name, test := range map[string]struct {
		object, want string
		further      [][]string
	}{
		"metadata": {
			object: `{apiVersion: a.test/v1, kind: A, data: planted, spec: {anything: planted}, metadata: {
				name: a, namespace: b, uid: u, generation: 2, labels: {app: web}, finalizers: [a.test/clean], deletionTimestamp: then,
				managedFields: [{manager: kubectl, fieldsV1: {planted: {}}}], ownerReferences: [{kind: B, name: b, controller: true}],
				annotations: {note: planted, meta.helm.sh/release-name: web, helm.sh/hook: test, helm.sh/other: planted}}}`,
			want: `{apiVersion: a.test/v1, kind: A, metadata: {
				name: a, namespace: b, uid: u, generation: 2, labels: {app: web}, finalizers: [a.test/clean], deletionTimestamp: then,
				managedFields: [{manager: kubectl}], ownerReferences: [{kind: B, name: b, controller: true}],
				annotations: {meta.helm.sh/release-name: web, helm.sh/hook: test}}}`,
		},
		"states are kept only as scalars": {
			object: `{status: {phase: Failed, phaseReason: why, state: {inner: planted}, health: {status: Bad, dump: planted}, output: planted}}`,
			want:   `{status: {phase: Failed, phaseReason: why, health: {status: Bad}}}`,
		},
		"conditions, also one level down": {
			object: `{status: {conditions: [{type: Ready, message: why, dump: planted}], parents: [{dump: planted}, {conditions: [{type: Accepted}]}],
				v1beta2: {conditions: [{type: Available}], deeper: {conditions: [{type: planted}]}}}}`,
			want: `{status: {conditions: [{type: Ready, message: why}], parents: [{conditions: [{type: Accepted}]}], v1beta2: {conditions: [{type: Available}]}}}`,
		},
		"a map that says something by being there": {
			further: [][]string{{"spec", "automated", "{}"}, {"spec", "absent", "{}"}, {"operation", "{}"}},
			object:  `{spec: {automated: {}}, operation: {sync: planted}}`,
			want:    `{spec: {automated: {}}, operation: {}}`,
		},
		"a Challenge's key and token": {
			object: `{apiVersion: acme.cert-manager.io/v1, spec: {token: planted-Tq81xZ, key: planted-other-Kb27wY},
				status: {reason: "GET http://a.test/acme-challenge/planted-Tq81xZ gave no planted-other-Kb27wY"}}`,
			want: `{apiVersion: acme.cert-manager.io/v1, status: {reason: "GET http://a.test/acme-challenge/[redacted] gave no [redacted]"}}`,
		},
		"a message that quotes the spec's password": {
			object: `{spec: {users: [{password: planted-Pw55}]}, status: {conditions: [{message: the server refused planted-Pw55}]}}`,
			want:   `{status: {conditions: [{message: "the server refused [redacted]"}]}}`,
		},
		"a message that quotes the status's password": {
			object: `{status: {password: planted-Pw55, credentials: {phase: Expired}, message: planted-Pw55 is Expired}}`,
			want:   `{status: {message: "[redacted] is Expired"}}`,
		},
		"a status of which nothing is kept is still there": {
			object: `{status: {output: planted}}`,
			want:   `{status: {inquestOmitted: true}}`,
		},
		"further paths": {
			further: [][]string{{"spec", "ref"}, {"spec", "variants", "dependsOn"}, {"spec", "variants", "name"}, {"status", "needs", "*", "ready"}},
			object: `{spec: {ref: {inner: planted}, variants: [{name: a, dependsOn: [b, {inner: planted}], values: planted}]},
				status: {needs: {b: {ready: false, why: planted}, c: planted}}}`,
			want: `{spec: {variants: [{name: a, dependsOn: [b]}]}, status: {needs: {b: {ready: false}}}}`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			decode := func(text string) (object map[string]any) {
				if err := yaml.Unmarshal([]byte(text), &object); err != nil {
					t.Fatal(err)
				}
				return object
			}
			object := decode(test.object)
			if got := AllowListed(object, test.further); !reflect.DeepEqual(got, decode(test.want)) {
				t.Errorf("got %v", got)
			}
			if !reflect.DeepEqual(object, decode(test.object)) {
				t.Errorf("the original became %v", object)
			}
		})
	}
}
