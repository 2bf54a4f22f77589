// Package deployers lists the readers of all deployers.
package deployers

import (
	"github.com/inquest/inquest/analyze/internal/deploy"
	"github.com/inquest/inquest/analyze/internal/deploy/argocd"
	"github.com/inquest/inquest/analyze/internal/deploy/flux"
	"github.com/inquest/inquest/analyze/internal/deploy/helm"
)

// All is in order of precedence: if several deployers have marked an object, it belongs to the first.
var All = []deploy.Deployer{flux.HelmReleases{}, argocd.Applications{}, argocd.ApplicationSets{}, helm.Deployer{}, flux.Kustomizations{}}
