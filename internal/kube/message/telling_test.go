package message_test

import (
	"strings"
	"testing"

	"github.com/inquest/inquest/internal/kube/message"
)

// In each log, » marks the lines that make up the best quotation.
var crashLogs = map[string]string{
	"Go panic": "level=error msg=\"open a: no such file\"\n»panic: nil map\n\ngoroutine 1 [running]:\nmain.fail({0x1, 0x2})\n\t/src/error.go:9 +0x1d",
	"Go flags": "»flag provided but not defined: -x\nUsage of app:\n  -strict\n    \tfatal if a key is missing",
	"Cobra":    "Usage:\n  app [flags]\nA file is required.\nFlags:\n      --wait   cannot be negative\n»unknown shorthand flag: 'x'",
	"klog":     "»F0101 10:00:00 main.go:1] no config\nI0101 10:00:01 main.go:2] flushed, error count 0",
	"Python chain": "Traceback (most recent call last):\n  File \"a.py\", line 1\n    raise Fatal()\n»KeyError: 'HOST'\n\n" +
		"During handling of the above exception, another exception occurred:\n\nTraceback (most recent call last):\n  File \"a.py\", line 3\nBoot: invalid settings",
	"Python group":           "  + Exception Group Traceback (most recent call last):\n  | ExceptionGroup: unhandled errors (1 sub-exception)\n  +-+---- 1 ----\n    | Traceback (most recent call last):\n    |   File \"a.py\", line 3\n    | »KeyError: 'BUCKET'\n    +--------",
	"Python, then a wrapper": "Traceback (most recent call last):\n  File \"a.py\", line 1\n»ZeroDivisionError: division by zero\nFATAL: worker exited with code 1\nbye",
	"Java chain": "Exception in thread \"main\" a.B: invalid bean\n\tat a.C.d(C.java:1)\n\tSuppressed: a.D: x\n\tCaused by: a.D: y\n" +
		"Caused by: a.E: missing pool\n\tat a.F.g(F.java:2)\n»Caused by: a.G: no disk\n\t... 2 more",
	"Java, outlived": "a.OldException: x\n\tat a.C.d(C.java:1)\nCaused by: a.E: no such file\n\tat a.F.g(F.java:2)\nINFO started\n»ERROR the schema is at 12, want 14",
	"Node cause":     "throw new Error('fatal', {cause})\n^\nError: no settings\n    at a.js:1:2 {\n  »[cause]: Error: EACCES, open 'x'\n      at b.js:1:2\n}\nNode.js v20.1.0",
	"Ruby cause":     "a.rb:2:in 'boot': missing settings (RuntimeError)\n»a.rb:1:in 'fetch': no HOST (KeyError)\n\tfrom a.rb:1:in 'boot'",
	"PHP chain":      "»Fatal error: Uncaught LogicException: no dsn in a.php:1\nStack trace:\n#0 {main}\n\nNext RuntimeException: invalid kernel in a.php:2\n#0 {main}",
	"Rust":           "»thread 'main' panicked at m.rs:1:5:\n»the queue is full\nnote: run with `RUST_BACKTRACE=1`",
	"C++":            "»terminate called after throwing an instance of 'E'\n»  what(): no model\nAborted (core dumped)",
	"a banner":       "»*** FATAL CONFIG FILE ERROR ***\n»>>> 'prot 1'\n»Bad directive",
	"a shell":        "+ echo 'error log: on'\nerror log: on\n»run.sh: line 3: HOST: unbound variable\n+ echo fatal\nERROR: entrypoint failed at line 3",
	"make":           "»cat: a: Is a directory, cannot read\nmake: *** [Makefile:2: all] Error 1",
	"colours":        "\x1b[32mINFO\x1b[0m no such file, using defaults\n»the end",
	"timestamped":    "2026-03-01T10:00:00.5Z »cannot bind :80\r\n2026-03-01T10:00:01Z level=info msg=\"retry failed, stopping\"\r\n",
	"only a tail":    "one\n»two\n\n",
	"only frames":    "\tat a.B.c(B.java:1)\n\t»at a.B.d(B.java:2)",
}

func TestTellingLine(t *testing.T) {
	for name, log := range crashLogs {
		var want []string
		for line := range strings.Lines(log) {
			if _, marked, found := strings.Cut(line, "»"); found {
				want = append(want, strings.TrimSpace(marked))
			}
		}
		got := message.TellingLines(strings.ReplaceAll(log, "»", ""), 1)
		if len(got) != 1 || got[0].Text != strings.Join(want, " ") {
			t.Errorf("%s: got %+v, want %q", name, got, want)
		}
	}
}

func TestADetailIsQuotedAfterItsError(t *testing.T) {
	const detail = "[1] DETAIL:  The data directory was initialized by PostgreSQL version 15."
	if got := message.TellingLines("[1] FATAL:  database files are incompatible with server\n"+detail, 2); len(got) != 2 || got[1].Text != detail {
		t.Errorf("got %+v", got)
	}
}
