package redact

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"
)

const (
	render      = "helm template . --name-template shop --namespace shop --kube-version 1.34 --set "
	renderError = "` failed exit status 1: Error: failed parsing --set data: at (shop/templates/a.yaml:3:4): \"port\" is required"
)

func TestParametersOfAFailedRender(t *testing.T) {
	encodings := map[string]func(string) string{
		"a message": func(s string) string { return s },
		"logfmt":    func(s string) string { return "level=error msg=" + strconv.Quote(s) + " execID=1\nlevel=info msg=next" },
		"JSON":      func(s string) string { return `{"msg":"` + jsonEscaped(s) + `","time":"then"}` },
		"JSON twice": func(s string) string {
			return `{"log":"` + jsonEscaped(`{"msg":"`+jsonEscaped(s)+`"}`) + `"}`
		},
	}
	for _, parameters := range []string{
		"pin=7", "motto=two words --set-string b=x --values /tmp/v.yaml <api versions removed> --include-crds",
		`password="open --include-crds`, "a=back`tick", "pem=one\ntwo", `list={a,b} --set-json c={"d":"e"} --set-literal f=g\,h`,
	} {
		for name, encode := range encodings {
			want := encode("rpc error: `" + render + Mask + renderError)
			if got := New().Text(encode("rpc error: `" + render + parameters + renderError)); got != want {
				t.Errorf("%s:\n got %s\nwant %s", name, got, want)
			}
		}
	}
}

func TestQuotedSettings(t *testing.T) {
	// What stands between « and » is masked.
	for _, text := range []string{
		`{"msg":"` + render + `«a=b \"c\" d»","time":"then"}` + "\n" + `{"msg":"` + "`git fetch` failed exit status 1" + `"}`,
		`msg=Trace args="[` + render + `«a=b c]»" dir=/tmp`,
		"cut off: `" + render + "«a=b c...»\nthe next line",
		"`helm template . --name-template shop --include-crds" + renderError,
		`msg="manifest cache miss: &ApplicationSource{RepoURL:https://git.test/a,Path:a,TargetRevision:main,Helm:«&ApplicationSourceHelm{` +
			`Values:a: \"b\"\n,},Kustomize:nil,Directory:nil,Plugin:nil»,Chart:,Ref:,}/1a2b"`,
		`{"msg":"Initialized new operation: «{&SyncOperation{Manifests:[{\"a\":1}],} {me@example.test false}}»","time":"then"}`,
		`level=info msg="Normalized app spec: «{\"spec\":{\"source\":{\"helm\":{\"values\":\"a: b\"}}}}»" application=shop`,
		"failed to execute go template «a: b\nc: {{.d}}»: template: :2:5: executing \"\" at <.d>: map has no entry for key \"d\"",
		`invalid templatePatch «"{\"spec\":{\"a\":\"b\"}}»": json: cannot unmarshal string`,
		"`kustomize edit add annotation «a:b c»` failed exit status 1: no",
		`helm upgrade shop ./shop --set a.b[0]=«c,d=e» --set-string "f=«g h»" --set=i='«j k»' --set l=$VALUE --wait`,
		"`sh -c \"helm template . --set a=«b»\"` failed exit status 1: no",
		`["--helm-set", "a=«b»"] --settings=on`,
	} {
		var want strings.Builder
		for part := range strings.SplitSeq(text, "»") {
			before, _, masked := strings.Cut(part, "«")
			if want.WriteString(before); masked {
				want.WriteString(Mask)
			}
		}
		got := New().Text(strings.NewReplacer("«", "", "»", "").Replace(text))
		if again := New().Text(got); got != want.String() || again != got {
			t.Errorf("\n  got %s\nagain %s\n want %s", got, again, &want)
		}
	}
}

func TestGeneratorsInALog(t *testing.T) {
	for line, want := range map[string]string{
		`{"error":"no key","generator":{"list":{"elements":[{"a":"}"}]}},"msg":"error generating application from params","params":[{"a":"b"}]}`: `{"error":"no key","generator":"[redacted]","msg":"error generating application from params","params":"[redacted]"}`,
		`msg="generated 2 applications" applicationset=argocd/a generator="{&ListGenerator{[{\"a\":1}]} nil}" x=y`:                               `msg="generated 2 applications" applicationset=argocd/a generator="[redacted]" x=y`,
		`{"msg":"another program","params":{"a":"b"}}`: `{"msg":"another program","params":{"a":"b"}}`,
	} {
		if got := New().Text(line); got != want || json.Valid([]byte(got)) != json.Valid([]byte(line)) {
			t.Errorf("\n got %s\nwant %s", got, want)
		}
	}
}

func TestSourceSecrets(t *testing.T) {
	var object map[string]any
	if err := yaml.Unmarshal([]byte(`
apiVersion: argoproj.io/v1alpha1
operation: {sync: {source: {plugin: {env: [{name: API_TOKEN, value: planted-1}], parameters: [{name: password, string: planted-2}]}}}}
spec:
  generators: [{list: {elements: [{cluster: innocent-1, token: planted-3}]}}]
  sources:
    - {repoURL: "https://planted-4@git.test/a", helm: {values: "secrets:\n  stripe: planted-5\nhost: innocent-2"}}
    - {repoURL: "https://innocent-3@git.test/innocent-3/a", directory: {jsonnet: {extVars: [{name: dbPassword, value: planted-6}]}}}
status:
  history: [{source: {helm: {valuesObject: {apiKey: planted-7}, parameters: [{name: auth.password, value: planted-8}, {name: tag, value: innocent-4}]}}}]
`), &object); err != nil {
		t.Fatal(err)
	}
	want := strings.Fields("planted-1 planted-2 planted-3 planted-4 planted-5 planted-6 planted-7 planted-8")
	if got := SourceSecrets(object); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
