package redact

import (
	"encoding/json"
	"strings"
	"testing"

	utiljson "k8s.io/apimachinery/pkg/util/json"
)

func TestKeptSpecsAreScrubbed(t *testing.T) {
	const random, learnt = "Zq81kQ0p3Xv7Lm2Ws9Tb4Rc6", "late-0ne-c0mes-l4ter"
	for _, c := range []struct {
		name, object string
		isCustom     bool
		kept, gone   []string
	}{
		{
			"env", `{"kind":"Pod","spec":{"containers":[{"env":[{"name":"MODE","value":"read only"},{"name":"DB_PASSWORD","value":"plainword"},
			{"name":"GH_PAT","value":"otherword"},{"name":"ADMIN_PIN","value":"4821"},{"name":"SALT","value":"` + random + `"},
			{"name":"DSN","value":"postgres://app:s3cr3t-pw@db/app"},{"name":"NOTE","value":"see ` + learnt + `"}]}]}}`, false,
			[]string{"read only", "@db/app", "see "}, []string{"plainword", "otherword", "4821", "s3cr3t-pw"},
		},
		{
			"ConfigMap", `{"kind":"ConfigMap","data":{"level":"debug","password":"plainword","name":"` + learnt + `",
			"app.yaml":"port: 80\ntoken: abcd1234efgh\nseed: ` + random + `\n"},"binaryData":{"blob":"AAEC"}}`, false,
			[]string{"debug", "port: 80"}, []string{"plainword", "abcd1234efgh", "AAEC"},
		},
		{
			"files in a ConfigMap", `{"kind":"ConfigMap","data":{".pgpass":"db:5432:app:app:one-pw","userlist.txt":"\"app\" \"two-pw\"",
			"a.ini":"[db]\npassword = correct horse battery\nport = 80\n","a.json":"{\"credentials\":{\"user\":\"robot\",\"db\":\"threeword\"}}",
			"a.yaml":"mode: fast\n---\npasswords:\n- fourword\nsecrets:\n  db: fiveword\n  secretName: db-login\n"}}`, false,
			[]string{"port = 80", "robot", "mode: fast", "db-login"}, []string{"one-pw", "two-pw", "battery", "threeword", "fourword", "fiveword"},
		},
		{
			"credentials that only their place gives away", `{"apiVersion":"example.test/v1","kind":"Widget","metadata":{"name":"w"},
			"spec":{"secrets":{"db":"oneword","secretName":"db-login"},"vars":[{"name":"GH_PAT","value":"twoword"},{"name":"MODE","value":"careful"}]}}`, true,
			[]string{"db-login", "careful"}, []string{"oneword", "twoword"},
		},
		{"a patch of a ConfigMap", `{"data":{"removed":null,"note":"saw ` + learnt + `"}}`, false, []string{`"removed":null`, "saw "}, nil},
		{"Secret", `{"kind":"Secret","data":{"level":"ZGVidWc="},"stringData":{"level":"debug"}}`, false, nil, []string{"ZGVidWc=", "debug"}},
		{
			"custom resource", `{"apiVersion":"example.test/v1","kind":"Widget","data":{"a":"top-level"},
			"metadata":{"name":"w","annotations":{"kubectl.kubernetes.io/last-applied-configuration":"applied"}},
			"spec":{"size":3,"port":5432,"colour":"dark blue","password":"plainword","pin":482193,"seed":"` + random + `","userName":"` + learnt + `",
			"users":{"` + learnt + `":"admin"},"release":{"chart":"db","values":{"a":"helm-value"}},"template":{"data":{"a":"templated"}},
			"manifest":{"apiVersion":"v1","kind":"Secret","data":{"a":"ZW1iZWRkZWQ="}}},
			"status":{"shards":[{"leader":"db-0"}],"message":"refused plainword"}}`, true,
			[]string{`"size":3`, "5432", "dark blue", "db-0", "refused "},
			[]string{"top-level", "applied", "plainword", "482193", "helm-value", "templated", "ZW1iZWRkZWQ="},
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			var object map[string]any
			if err := utiljson.Unmarshal([]byte(c.object), &object); err != nil {
				t.Fatal(err)
			}
			r := New()
			r.KeepSpecs()
			if c.isCustom {
				object = r.WithSpec(object)
			}
			r.Object(object)
			r.LearnData(learnt)
			r.Object(object)
			written, _ := json.Marshal(object)
			for _, text := range c.kept {
				if !strings.Contains(string(written), text) {
					t.Errorf("%q is lost: %s", text, written)
				}
			}
			for _, text := range append(c.gone, random, learnt) {
				if strings.Contains(string(written), text) {
					t.Errorf("%q is kept: %s", text, written)
				}
			}
		})
	}
}
