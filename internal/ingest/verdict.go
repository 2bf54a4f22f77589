package ingest

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"github.com/inquest/inquest/internal/base/archive"
)

// VerdictError is the error for an input that is an earlier verdict, and so holds no evidence to judge again.
type VerdictError struct{ JSON []byte }

func (*VerdictError) Error() string {
	return "it is a verdict, which is a run by itself and cannot be joined with other inputs"
}

// loneVerdict returns a VerdictError if the files hold only an earlier verdict: its JSON, and perhaps its other formats.
func loneVerdict(files []archive.File) *VerdictError {
	const mostFormats, longestVerdict = 8, 32 << 20
	if len(files) > mostFormats {
		return nil
	}
	i := slices.IndexFunc(files, func(file archive.File) bool {
		return len(file.Data) < longestVerdict && bytes.Contains(file.Data, []byte(`"inquest.verdict`)) &&
			bytes.HasPrefix(bytes.TrimSpace(withoutTitle(file.Data)), []byte("{"))
	})
	isEvidence := func(file archive.File) bool {
		return file.Path != files[i].Path && !strings.HasPrefix(path.Base(file.Path), "verdict.")
	}
	if i < 0 || slices.ContainsFunc(files, isEvidence) {
		return nil
	}
	return &VerdictError{withoutTitle(files[i].Data)}
}
