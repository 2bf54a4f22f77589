package main

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestRecordWithoutACluster(t *testing.T) {
	dir := t.TempDir()
	file, out := filepath.Join(dir, "file"), filepath.Join(dir, "out")
	if err := os.WriteFile(file, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	absent := "--kubeconfig=" + filepath.Join(dir, "absent")
	for _, c := range []struct {
		args   []string
		status int
		says   string
	}{
		{[]string{"record", absent}, 2, "needs --out"},
		{[]string{"record", absent, "--out", out, "--max-lifetime", "0s"}, 2, "more than zero"},
		{[]string{"record", absent, "--out", out, "--redact", "("}, 2, "redaction pattern"},
		{[]string{"record", absent, "--out", filepath.Join(file, "below")}, 0, "record failed"},
		{[]string{"record", absent, "--out", out, "--max-lifetime", "10ms"}, 0, "recording into"},
		{[]string{"analyze", "-o", "json", out}, 0, "the recorder reached no cluster"},
	} {
		var said bytes.Buffer
		if status := run(append([]string{"inquest"}, c.args...), nil, &said, &said); status != c.status || !strings.Contains(said.String(), c.says) {
			t.Errorf("%v: status %d, said %s", c.args, status, &said)
		}
	}
}

func TestASecondRecorderIsWarnedOf(t *testing.T) {
	t.Parallel()
	for _, out := range []string{"out", "out.tar.gz"} {
		newJob(t, "sh", "-c", `
			inquest record --out $0 --detach --max-lifetime 1m 2>first
			inquest record --out $0 --detach --max-lifetime 1m --label other 2>other
			inquest record --out $0 --detach --max-lifetime 1m 2>second
			inquest collect --out $0 2>early
			inquest collect --out $0 2>late
			inquest collect --out $0 --label other`, out).exits(0).
			lacks("first", "another recorder").lacks("other", "another recorder").has("second", "another recorder").
			has("early", "still running").lacks("late", "still running")
	}
}
