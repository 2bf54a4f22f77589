package store

import "os"

// tryLock always succeeds, since Windows cannot lock a folder. On Windows, only one process at a time may write to a
// bundle.
func tryLock(*os.File, bool) bool { return true }
