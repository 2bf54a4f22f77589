package supervise

import (
	"errors"
	"os"
)

var errNeedsUnix = errors.New("this needs Linux or macOS; on Windows, use inquest collect after the test")

// Run is not supported on Windows. It fails without starting the command, so its status cannot be mistaken for a
// test's.
func Run(request RunRequest) int {
	const usageStatus = 2
	request.Warn(errNeedsUnix)
	return usageStatus
}

// Detach is not supported on Windows, which has no Unix sessions.
func Detach([]string) error { return errNeedsUnix }

// Guard is started only by Run.
func Guard() error { return errNeedsUnix }

// Relay is started only by Run.
func Relay() {}

// Inherited is nil, as only Run and Detach pass descriptors.
func Inherited(int, string) *os.File { return nil }
