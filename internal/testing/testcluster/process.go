//go:build e2e

package testcluster

import (
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
)

// process is a program that can be killed and started again.
type process struct {
	dir, program string
	args         []string
	cmd          *exec.Cmd
}

// run starts a program that ends with the test, and shows the end of its output if the test fails.
func run(t testing.TB, dir, program string, args ...string) *process {
	t.Helper()
	p := &process{dir: dir, program: program, args: args}
	p.start(t)
	t.Cleanup(func() {
		p.kill()
		if text, _ := os.ReadFile(p.logFile()); t.Failed() {
			t.Logf("%s ended with:\n%s", program, text[max(0, len(text)-1000):])
		}
	})
	return p
}

func (p *process) logFile() string { return filepath.Join(p.dir, p.program+".log") }

func (p *process) start(t testing.TB) {
	t.Helper()
	output, err := os.OpenFile(p.logFile(), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	must(t, err)
	defer output.Close()
	cmd := exec.Command(p.program, p.args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = p.dir, output, output
	// A test that times out runs no cleanup.
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	if err := cmd.Start(); err != nil {
		t.Fatalf("%v (make e2e installs it)", err)
	}
	p.cmd = cmd
}

func (p *process) kill() {
	_ = p.cmd.Process.Kill()
	_ = p.cmd.Wait()
}
