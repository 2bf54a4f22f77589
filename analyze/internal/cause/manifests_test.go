package cause_test

import (
	"testing"

	rt "github.com/inquest/inquest/analyze/internal/ruletest"
)

func TestManifests(t *testing.T) {
	rt.Check(t, []rt.Rule{
		{
			Code:    "roots:crd-missing",
			Match:   failedWith(`no matches for kind "Queue" in version "example.test/v1"`),
			NoMatch: failedWith(`Queue "jobs" is invalid: spec.size: Required value`),
		},
		{
			Code:    "roots:manifest-invalid",
			Match:   failedWith(`Queue "jobs" is invalid: spec.size: Required value`),
			NoMatch: failedWith(`unable to build kubernetes objects: no matches for kind "Queue" in version "example.test/v1"`),
		},
		{
			Code:    "roots:ownership-conflict",
			Match:   failedWith(`Service "web" exists and cannot be imported into the current release`),
			NoMatch: failedWith(`Service "web" is invalid: spec.clusterIP: field is immutable`),
		},
		{
			Code:    "roots:render-failed",
			Match:   failedWith("execution error at (app/templates/web.yaml:3:4): host is required"),
			NoMatch: failedWith(`Deployment "web" is invalid: spec.template.spec.containers: Required value`),
		},
	})
}
