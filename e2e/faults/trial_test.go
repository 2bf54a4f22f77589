//go:build e2e

package faults

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/inquest/inquest/internal/testing/testcluster"
)

// hangGuard is longer than any default timeout of inquest. It catches a hang, and says nothing of speed.
const hangGuard = 3 * time.Minute

// trial is one test's own proxy and bundle.
type trial struct {
	*testing.T
	*suite
	proxy           *testcluster.Proxy
	kubeconfig, out string
	// launcher is a command that ends by executing its arguments.
	launcher []string
}

func (s *suite) newTrial(t *testing.T) *trial {
	proxy := s.cluster.NewProxy(t)
	proxy.Inject(summary, standInSummary)
	t.Cleanup(func() {
		for _, request := range proxy.Requests() {
			if request.Method != http.MethodGet {
				t.Errorf("inquest sent %s %s", request.Method, request.URL.Path)
			}
		}
	})
	return &trial{T: t, suite: s, proxy: proxy, kubeconfig: proxy.Kubeconfig, out: filepath.Join(t.TempDir(), "bundle")}
}

// inject adds a fault, and fails the test if no request ever meets it.
func (t *trial) inject(match testcluster.Match, fault testcluster.Fault) *testcluster.Injection {
	return t.mustFire(t.proxy.Inject(match, fault))
}

func (t *trial) mustFire(injection *testcluster.Injection) *testcluster.Injection {
	t.Cleanup(func() {
		if injection.Fired() == 0 {
			t.Error("the fault never fired")
		}
	})
	return injection
}

func (t *trial) await(what string, happened func() bool) {
	t.Helper()
	testcluster.Eventually(t, what, func() error {
		if !happened() {
			return errors.New("it never happened")
		}
		return nil
	})
}

// awaitWatch waits until the API server has accepted a watch of the releases.
func (t *trial) awaitWatch() {
	t.Helper()
	t.await("the releases are watched", func() bool {
		return slices.ContainsFunc(t.proxy.Requests(), func(r testcluster.Request) bool {
			return r.Status == http.StatusOK && releaseWatch(r.URL)
		})
	})
}

var (
	releases     = testcluster.Resource("helmreleases")
	releaseWatch = testcluster.All(releases, testcluster.Watch)
)

// capture is a way to get a bundle, and the status that it must end with whatever happens.
type capture struct {
	verb   string
	args   []string
	status int
}

var (
	// Without --status, nothing but the evidence keeps the verdict from being healthy.
	collectOnly   = capture{"collect", nil, 0}
	collectFailed = capture{"collect", []string{"--status", "7"}, 0}
	runFailing    = capture{"run", []string{"--", "sh", "-c", "exit 7"}, 7}
)

// forEach runs a test in parallel for each capture.
func (s *suite) forEach(t *testing.T, captures []capture, test func(*trial, capture)) {
	for _, c := range captures {
		parallel(t, c.verb, func(t *testing.T) { test(s.newTrial(t), c) })
	}
}

func (t *trial) commandFor(c capture) *process {
	return t.command(slices.Concat([]string{c.verb, "--out", t.out}, c.args)...)
}

func (t *trial) take(c capture) *process {
	t.Helper()
	return t.commandFor(c).start().expectStatus(c.status)
}

// process is one run of the binary. Its output may be read once it has ended.
type process struct {
	t              *trial
	cmd            *exec.Cmd
	stdin          io.Closer
	stdout, stderr bytes.Buffer
	ended          chan struct{}
}

// command prepares the binary with an environment in which the proxy is the only cluster.
func (t *trial) command(args ...string) *process {
	line := slices.Concat(t.launcher, []string{t.binary}, args)
	p := &process{t: t, cmd: exec.Command(line[0], line[1:]...), ended: make(chan struct{})}
	home := t.TempDir()
	p.cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + home, "TMPDIR=" + home, "KUBECONFIG=" + t.kubeconfig}
	p.cmd.Dir, p.cmd.Stdout, p.cmd.Stderr = home, &p.stdout, &p.stderr
	p.cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
	return p
}

// start leaves stdin open until release.
func (p *process) start() *process {
	p.t.Helper()
	var err error
	p.stdin, err = p.cmd.StdinPipe()
	must(p.t.T, err)
	must(p.t.T, p.cmd.Start())
	go func() {
		// This also waits for every descendant that holds stdout or stderr, as a CI runner does.
		_ = p.cmd.Wait()
		close(p.ended)
	}()
	p.t.Cleanup(p.cleanUp)
	return p
}

func (p *process) cleanUp() {
	if p.running() {
		_ = syscall.Kill(-p.cmd.Process.Pid, syscall.SIGKILL)
	}
	select {
	case <-p.ended:
		if p.t.Failed() && !slices.Contains(p.cmd.Args, "analyze") {
			p.t.Logf("%s\nstdout:\n%s\nstderr:\n%s", strings.Join(p.cmd.Args, " "), &p.stdout, &p.stderr)
		}
	case <-time.After(10 * time.Second):
	}
}

func (p *process) running() bool {
	select {
	case <-p.ended:
		return false
	default:
		return true
	}
}

// release ends a command that is reading stdin.
func (p *process) release() *process {
	_ = p.stdin.Close()
	return p
}

// killed is the status of a process that a signal ended.
const killed = -1

func (p *process) expectStatus(want int) *process {
	p.t.Helper()
	select {
	case <-p.ended:
	case <-time.After(hangGuard):
		p.t.Fatalf("%v did not end, or left a process that holds its output", p.cmd.Args)
	}
	if got := p.cmd.ProcessState.ExitCode(); got != want {
		p.t.Fatalf("%v ended with %s, want status %d\n%s", p.cmd.Args, p.cmd.ProcessState, want, &p.stderr)
	}
	if strings.Contains(p.stdout.String()+p.stderr.String(), canary) {
		p.t.Error("the output holds the fixture's password")
	}
	return p
}

func (p *process) expectStderr(text string) *process {
	p.t.Helper()
	if !strings.Contains(p.stderr.String(), text) {
		p.t.Errorf("stderr does not say %q", text)
	}
	return p
}

func (p *process) expectVerdictOnStdout() {
	p.t.Helper()
	if text := p.stdout.String(); !strings.Contains(text, rootRelease) || !strings.Contains(text, rootCause) {
		p.t.Errorf("stdout does not name %s and %s", rootRelease, rootCause)
	}
}

func (p *process) expectNotHealthy() {
	p.t.Helper()
	if text := p.stdout.String(); text == "" || strings.Contains(text, "HEALTHY") {
		p.t.Error("stdout has no verdict, or a healthy one")
	}
}
