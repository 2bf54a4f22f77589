package store

import "os"

// tryLock always succeeds: Windows cannot lock a folder, so there one bundle takes one writer at a time.
func tryLock(*os.File, bool) bool { return true }
