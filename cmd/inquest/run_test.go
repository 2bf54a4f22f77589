package main

import (
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/inquest/inquest/internal/store"
)

func TestRunKeepsTheStatus(t *testing.T) {
	t.Parallel()
	for script, want := range map[string]int{"exit 0": 0, "exit 1": 1, "exit 7": 7, "exit 124": 124, "exit 255": 255, "kill -KILL $$": 137, "kill -PIPE $$": 141} {
		t.Run(script, func(t *testing.T) {
			j := newRun(t, script, "--label", "host").exits(want).captured("out", fmt.Sprint("host:", want))
			if verdicts := strings.Count(j.read("stdout"), "INCONCLUSIVE"); verdicts != min(want, 1) {
				t.Errorf("%d verdicts:\n%s", verdicts, j.read("stdout"))
			}
		})
	}
}

func TestRunStartsProgramsAsAShellDoes(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		program string
		status  int
	}{
		"not in PATH":               {"absent", 127},
		"no such file":              {"./absent", 127},
		"an empty name":             {"", 127},
		"no such interpreter":       {"bin/orphan", 127},
		"not executable":            {"bin/text", 126},
		"not executable, in PATH":   {"text", 126},
		"a folder":                  {"./bin", 126},
		"a foreign binary":          {"bin/foreign", 126},
		"no #! line":                {"bin/bare", 7},
		"in a relative PATH folder": {"bare", 7},
	} {
		t.Run(name, func(t *testing.T) {
			j := newJob(t, "inquest", "run", "--out", "out", "--", test.program, "7").with("PATH=bin")
			j.write("bin/orphan", "#!/no/such/shell\n", 0o700)
			j.write("bin/text", "exit 0\n", 0o600)
			j.write("bin/foreign", "\x7fELF\x00\x00\nexit 0\n", 0o700)
			j.write("bin/bare", "exit $1\n", 0o700)
			if j.exits(test.status); test.status != 7 {
				j.has("stderr", "inquest: cannot run "+test.program+": ")
			}
		})
	}
}

func TestRunRefusesBadUsageBeforeAnythingRuns(t *testing.T) {
	t.Parallel()
	for args, want := range map[string]string{
		"-- touch ran":                               "needs --out",
		"--out -- touch ran":                         "needs --out",
		"--out out --":                               "needs a command",
		"--out out --timeout 1m -- touch ran":        `no flag "--timeout"`,
		"--out out --collect-timeout 0 -- touch ran": "more than zero",
		"--out out --redact ( -- touch ran":          "missing closing )",
		"--out out -n No_Such -- touch ran":          "not the name of a namespace",
	} {
		j := newJob(t, append([]string{"inquest", "run"}, strings.Fields(args)...)...).exits(2).has("stderr", want)
		if j.exists("ran") || j.exists("out") {
			t.Errorf("%s: something ran", args)
		}
	}
}

func TestRunLeavesArgumentsAndEnvironmentAlone(t *testing.T) {
	t.Parallel()
	j := newJob(t, "inquest", "run", "--out", "out", "printf", "<%s>", "--help", "--", "", "--out", "a b").exits(0)
	j.has("stdout", "<--help><--><><--out><a b>")
	j = newJob(t, "inquest", "run", "--out", "out", "--kubeconfig", "other", "--", "env").with("odd.name=a=b").exits(0)
	if got, want := j.read("stdout"), strings.Join(j.Env, "\n")+"\n"; got != want {
		t.Errorf("environment:\n%s\nwant:\n%s", got, want)
	}
}

func TestRunPassesDescriptorsToTheCommandOnly(t *testing.T) {
	t.Parallel()
	j := newRun(t, `cat; echo three >&3; echo six >&6; test -f /dev/stdout && test -f /dev/stderr`).with("FAULT_record=idle", "FAULT_collect=quit")
	j.write("stdin", "typed\n", 0o600)
	stdin, err := os.Open(j.path("stdin"))
	j.must(err)
	defer stdin.Close()
	j.Stdin, j.ExtraFiles = stdin, []*os.File{j.create("three"), nil, nil, j.create("six")}
	j.exits(0).has("stdout", "typed").has("three", "three").has("six", "six")
	j.lacks("record.fds", j.Dir).lacks("collect.fds", j.path("stdin"))
}

func TestRunPassesItsFlagsOn(t *testing.T) {
	t.Parallel()
	j := newRun(t, "exit 7", "--kubeconfig", "k", "--context", "c", "-n", "a", "-n", "b", "--kind", "cert", "--redact", " x{1,2}",
		"--label", "tenant", "--collect-timeout", "30s").with("FAULT_record=idle", "FAULT_collect=quit").exits(7)
	const cluster = "--kubeconfig=k\n--context=c\n--namespace=a\n--namespace=b\n--kind=cert\n--redact= x{1,2}\n--label=tenant"
	j.has("record.args", "--out\nout\n"+cluster+"\n--ready-fd\n3\n--lifeline-fd\n4")
	j.has("collect.args", "--out\nout\n--status\n7\n--timeout\n30s\n"+cluster)
	if !j.exists("record.ended") || j.read("stderr") != "" {
		t.Errorf("the recorder was not stopped quietly: %s", j.read("stderr"))
	}
}

func TestRunNeitherWaitsForNorKillsGrandchildren(t *testing.T) {
	t.Parallel()
	j := newRun(t, `(read -r line <&3; echo "$line") & exit 7`)
	output, stdout, err := os.Pipe()
	j.must(err)
	defer output.Close()
	gate, opener, err := os.Pipe()
	j.must(err)
	defer gate.Close()
	defer opener.Close()
	j.Stdout, j.ExtraFiles = stdout, []*os.File{gate}
	j.exits(7).must(stdout.Close())
	fmt.Fprintln(opener, "still here")
	if all, _ := io.ReadAll(output); !strings.HasSuffix(string(all), "still here\n") {
		t.Errorf("stdout: %s", all)
	}
}

func TestRunSurvivesItsChildren(t *testing.T) {
	for fault, warning := range map[string]string{
		"FAULT_record=crash":  "the recorder failed: exit status 2 (panic: a planted crash",
		"FAULT_record=hang":   "the recorder failed: it was killed at its deadline",
		"FAULT_record=quit":   "the recorder stopped early",
		"FAULT_collect=crash": "the collector failed: exit status 2",
		"FAULT_collect=hang":  "the collector failed: it was killed at its deadline",
	} {
		t.Run(fault, func(t *testing.T) {
			t.Parallel()
			j := newRun(t, "sleep 0.2; exit 7", "--collect-timeout", "100ms").with(fault).exits(7).has("stderr", warning)
			if strings.Contains(fault, "record") {
				j.lacks("stderr", "s3cr3t").captured("out", ":7")
			}
		})
	}
}

func TestRunGivesAVerdictWhenTheCollectorDies(t *testing.T) {
	t.Parallel()
	for out, journal := range map[string]string{"out": "out/journal-2", "out.tar.gz": "out*.partial/journal"} {
		t.Run(out, func(t *testing.T) {
			earlier := newRun(t, "until test -d out*/journal; do sleep 0.05; done", "--out", out).exits(0)
			script := "until test -d " + earlier.path(journal) + "; do sleep 0.05; done; exit 7"
			newRun(t, script, "--out", earlier.path(out)).with("FAULT_collect=crash").exits(7).
				has("stderr", "recorded in "+earlier.path("out")).has("stdout", "INCONCLUSIVE")
		})
	}
	t.Run("but not on an earlier run", func(t *testing.T) {
		earlier := newRun(t, "exit 1").exits(1)
		newRun(t, "exit 7", "--out", earlier.path("out")).with("FAULT_record=crash", "FAULT_collect=crash").exits(7).lacks("stdout", "INCONCLUSIVE")
	})
}

func TestRunCompletesItsRecording(t *testing.T) {
	t.Parallel()
	j := newRun(t, "until ls out.partial/journal/*; do sleep 0.05; done 2>/dev/null; sleep 0.2", "--out", "out.tgz", "--label", "host",
		"--kubeconfig", kubeconfigFor(t, http.StatusNotFound)).exits(0)
	b, err := store.Open(j.path("out.tgz"))
	j.must(err)
	if m := b.Manifest; len(m.Journals) != 1 || m.Journals[0].Label != "host" || m.Snapshots[0].Journal != m.Journals[0].Name {
		t.Errorf("manifest: %+v", m)
	}
	if j.exists("out.partial") || strings.Count(j.read("stderr"), "\n") != 1 {
		t.Errorf("want only the archive and one line, got %q and:\n%s", filesUnder(j, "."), j.read("stderr"))
	}
}

func TestRunSurvivesItsSurroundings(t *testing.T) {
	t.Parallel()
	t.Run("an unwritable --out", func(t *testing.T) {
		newRun(t, "exit 7", "--out", "stdout/out").exits(7).has("stderr", "not a directory").has("stdout", "INCONCLUSIVE")
	})
	t.Run("closed output", func(t *testing.T) {
		j := newRun(t, "exit 7").with("FAULT_record=crash")
		reader, closed, err := os.Pipe()
		j.must(err)
		j.must(reader.Close())
		defer closed.Close()
		j.Stdout, j.Stderr = closed, closed
		j.exits(7).captured("out", ":7")
	})
	t.Run("its binary is removed", func(t *testing.T) {
		j := newJob(t, "sh", "-c", `cp "$(command -v inquest)" . && exec ./inquest run --out out -- sh -c 'rm inquest; exit 7'`)
		j.exits(7).has("stderr", "the collector failed: ")
	})
	t.Run("an API server that refuses", func(t *testing.T) {
		newRun(t, "exit 124", "--kubeconfig", kubeconfigFor(t, http.StatusForbidden)).exits(124).captured("out", ":124").has("stderr", "HTTP 403")
	})
}

func TestRunNeverRepeatsTheCommandLine(t *testing.T) {
	t.Parallel()
	j := newJob(t, "inquest", "run", "--out", "out", "--redact", `tenant-\d+`, "--", "deploy tenant-42 --password=hunter2hunter2", "planted-argument").exits(127)
	j.has("stderr", "cannot run deploy")
	for _, file := range filesUnder(j, ".") {
		j.lacks(file, "hunter2").lacks(file, "tenant-42").lacks(file, "planted-argument")
	}
}

func TestRunNeverOverwritesACapture(t *testing.T) {
	t.Parallel()
	const twice = `inquest run --out "$1" --label e2e:1 -- false; inquest run --out "$1" --label e2e:1 -- sh -c 'exit 7'`
	folder := newJob(t, "sh", "-c", twice, "sh", "out").exits(7).captured("out", "e2e:1:1", "e2e:1:7")
	archive := newJob(t, "sh", "-c", twice, "sh", "out.tar.gz").exits(7).captured("out.tar.gz", "e2e:1:1").captured("out-2.tar.gz", "e2e:1:7")
	for _, file := range slices.Concat(filesUnder(folder, "."), filesUnder(archive, ".")) {
		if strings.Contains(file, ":") {
			t.Errorf("%s has a colon", file)
		}
	}
}

// filesUnder lists folders too.
func filesUnder(j *job, dir string) (files []string) {
	j.must(fs.WalkDir(os.DirFS(j.Dir), dir, func(name string, _ fs.DirEntry, err error) error {
		files = append(files, name)
		return err
	}))
	return files
}

func TestOneVerdictForAWaitUnderRun(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("wait finds run through /proc")
	}
	const wait = "inquest wait --timeout 10ms"
	for _, test := range []struct {
		script, flags string
		verdicts      int
	}{
		{"true; " + wait + "; exit 1", "", 1},
		{"mkdir sub; cd sub; " + wait + " --kubeconfig ../other -n a", "--kubeconfig other -n a", 1},
		{wait + " --kubeconfig other", "", 2},
		{"KUBECONFIG=other " + wait, "", 2},
		{wait + " -n b", "-n a", 2},
		{wait + " >kept; cat kept; exit 1", "", 2},
	} {
		t.Run(test.script, func(t *testing.T) {
			t.Parallel()
			stdout := newRun(t, test.script, strings.Fields(test.flags)...).exits(1).read("stdout")
			if verdicts := strings.Count(stdout, "INCONCLUSIVE"); verdicts != test.verdicts {
				t.Errorf("want %d verdicts:\n%s", test.verdicts, stdout)
			}
		})
	}
}

func TestRunsAtOnceIntoOneArchiveKeepTheirOwnRecordings(t *testing.T) {
	t.Parallel()
	const runs = 4
	// Each waits for all four recorders, so that every collector has a choice.
	j := newJob(t, "sh", "-c", `for status in 1 2 3 4; do
		inquest run --out c.tgz -- sh -c ': >began-$0; until [ $(ls began-* | wc -l) = 4 ] && { [ -e go ] || [ $(ls -d c*.partial/journal | wc -l) = 4 ]; }; do sleep 0.05; done; : >go; exit $0' $status &
	done; wait`).exits(0)
	archives, _ := filepath.Glob(j.path("c*"))
	var statuses []int
	for _, archive := range archives {
		b, err := store.Open(archive)
		j.must(err)
		if m := b.Manifest; !strings.HasSuffix(archive, ".tgz") || len(m.Snapshots) != 1 || len(m.Journals) != 1 || m.Snapshots[0].Journal == "" {
			t.Fatalf("%s has %+v, want an archive of one snapshot that completes one journal", archive, m)
		}
		statuses = append(statuses, *b.Manifest.Snapshots[0].TestStatus)
	}
	if slices.Sort(statuses); !slices.Equal(statuses, []int{1, 2, 3, runs}) {
		t.Errorf("the archives have the statuses %v", statuses)
	}
}
