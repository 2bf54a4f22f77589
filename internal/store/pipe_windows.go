package store

import "os"

// A folder on Windows can hold no named pipe, so a recorder hands nothing over.

func makePipe(string) (read, write *os.File) { return nil, nil }

func openPipe(string) *os.File { return nil }
