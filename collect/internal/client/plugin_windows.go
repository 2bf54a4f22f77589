package client

import "os/exec"

// cancelWithChildren leaves the default, which kills only the plugin itself: Windows has no process groups to kill.
func cancelWithChildren(*exec.Cmd) {}
