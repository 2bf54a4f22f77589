//go:build e2e

package bench

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// pacedWriter prints 1 GiB of lines at 20 MB/s, or slower if it is held up, and then its parent's peak memory.
const pacedWriter = `
use Time::HiRes qw(time sleep); $| = 1;
my $block = ("x" x 99 . "\n") x 200;
my $due = time;
for (1 .. 2**30 / length $block) { print $block; $due += length($block) / 20e6; sleep $due - time if $due > time + 0.001 }
open my $status, "<", "/proc/" . getppid . "/status"; open my $out, ">", $ARGV[0]; print $out grep /^VmHWM/, <$status>;
`

// BenchmarkKeepOutput sets a test that prints much under run --keep-output against the same test alone.
func BenchmarkKeepOutput(b *testing.B) {
	inquest, peak := binary(b), filepath.Join(b.TempDir(), "peak")
	// timeOf ends with the test, whose last act is to write the peak.
	timeOf := func(prefix ...string) time.Duration {
		command := append(prefix, "perl", "-e", pacedWriter, peak)
		cmd, began := exec.Command(command[0], command[1:]...), time.Now()
		cmd.Stdout = io.Discard
		must(b, cmd.Run())
		info, err := os.Stat(peak)
		must(b, err)
		return info.ModTime().Sub(began)
	}
	alone := timeOf()
	kept := timeOf(inquest, "run", "--keep-output", "--kubeconfig", os.DevNull, "--out", filepath.Join(b.TempDir(), "bundle"), "--")
	text, err := os.ReadFile(peak)
	must(b, err)
	var kib float64
	_, err = fmt.Sscan(strings.TrimPrefix(string(text), "VmHWM:"), &kib)
	must(b, err)
	cost{kept, kib / 1024}.report(b)
	b.ReportMetric(kept.Seconds()/alone.Seconds(), "x-alone")
}
