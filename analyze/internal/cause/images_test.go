package cause_test

import (
	"testing"

	rt "github.com/inquest/inquest/analyze/internal/ruletest"
)

func TestPullErrors(t *testing.T) {
	rt.Check(t, []rt.Rule{
		{
			Code:    "roots:image-not-found",
			Match:   pullFails("manifest unknown"),
			NoMatch: pullFails("401 Unauthorized"),
		},
		{
			Code:    "roots:image-unauthorized",
			Match:   pullFails("401 Unauthorized"),
			NoMatch: pullFails("429 Too Many Requests"),
		},
		{
			Code:    "roots:image-rate-limited",
			Match:   pullFails("429 Too Many Requests"),
			NoMatch: pullFails("manifest unknown"),
		},
		{
			Code:    "roots:image-registry-unreachable",
			Match:   pullFails("dial tcp: lookup r.test: no such host"),
			NoMatch: pullFails("manifest unknown"),
		},
		{
			Code:    "roots:image-platform-mismatch",
			Match:   pullFails("no match for platform in manifest: not found"),
			NoMatch: pullFails("r.test/app:1: not found"),
		},
		{
			Code:    "roots:image-platform-mismatch",
			Match:   crashesWith("exec /app: exec format error"),
			NoMatch: crashesWith("exec /app: permission denied"),
		},
		{
			Code:    "roots:image-invalid-name",
			Match:   timedOut(web(rt.Waiting("InvalidImageName", "invalid reference format"))),
			NoMatch: pullFails("manifest unknown"),
		},
		{
			Code:    "roots:image-pull-failed",
			Match:   pullFails("write /var/lib/containerd: no space left on device"),
			NoMatch: pullFails("manifest unknown"),
		},
	})
}
