package record

import (
	"strings"
	"testing"
)

func listed(names []Name) string {
	var all []string
	for _, name := range names {
		all = append(all, name.Kind+":"+name.Namespace+"/"+name.Name)
	}
	return strings.Join(all, " ")
}

func TestHintsAreNamesAndNotEnglish(t *testing.T) {
	for text, want := range map[string]string{
		"Node mill-server-0 failed to start":                  "Node:/mill-server-0",
		"gave up on Pods resource grinder-0 in namespace a":   "Pods:/grinder-0",
		"create for kind: [Job] with name: [sift-1] failed":   "Job:/sift-1",
		`the "grinder-0" pod is not ready`:                    "pod:/grinder-0",
		"MillStone north-1 has cracked":                       "MillStone:/north-1",
		"lost the agent mill/grinder-x7k2p (main)":            "Pod:mill/grinder-x7k2p",
		"node pre-flight checks failed at pod start-up":       "",
		"no such-thing, and the port web-https is closed":     "",
		"cannot mount kube-api-access-x7k2p":                  "",
		"pod 7e3a5c10-1b2c-4d5e-8f90-a1b2c3d4e5f6 is unknown": "",
		"TimeoutException read-only":                          "",
	} {
		if got := listed(Hints(text)); got != want {
			t.Errorf("%q names %q, want %q", text, got, want)
		}
	}
}

func TestAFieldIsTheSubjectIfTheMessageSpeaksOfItsKind(t *testing.T) {
	for line, want := range map[string]string{
		`level=error msg="cannot place pod" pod=grinder-0 namespace=mill node=a`:      "pod:mill/grinder-0",
		`level=error msg="Updating the MillStone failed" namespace=mill name=north`:   "MillStone:mill/north",
		`level=error msg="the ledger is locked" service=billing node=a name=somebody`: "",
	} {
		if got := listed(Subjects(Parse(line))); got != want {
			t.Errorf("%q is about %q, want %q", line, got, want)
		}
	}
}

func TestUnwrapLeavesTheAPIServersWords(t *testing.T) {
	const said = `Service "mill" is invalid: no ports`
	for text, want := range map[string]string{
		`Cannot patch: b'{\"kind\":\"Status\",\"metadata\":{},\"message\":\"Service \\\"mill\\\" is invalid: no ports\",\"reason\":\"Invalid\",\"code\":422}\\n'`: "Cannot patch: " + said,
		`(422)\nHTTP response headers: HTTPHeaderDict({'Date': 'today'})\n` + said:                                                                                "(422) " + said,
		said + ` Received status: Status(apiVersion=v1, code=422)`:                                                                                                said,
	} {
		if got := Unwrap(text); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestInnerFindsTheErrorInTheFields(t *testing.T) {
	for line, want := range map[string]string{
		`{"level":"info","msg":"entry","entry":{"severity":"FATAL","message":"the disk is full"}}`: "the disk is full",
		`{"level":"error","msg":"sync failed","reason":"the server said no"}`:                      "sync failed: the server said no",
		`{"level":"error","msg":"sync failed","reason":"Refused"}`:                                 "sync failed",
	} {
		if got := Parse(line).Inner(); got.Text() != want || !got.IsError() {
			t.Errorf("%s gives %q at level %d", line, got.Text(), got.Level)
		}
	}
}
