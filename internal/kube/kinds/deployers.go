package kinds

import "github.com/inquest/inquest/internal/kube/tools"

// This file makes rows of the table from the descriptions in package tools.

// These rows are for the code that reads one particular deployer's objects or output.
var (
	HelmRelease    = releases[tools.HelmRelease]
	Kustomization  = releases[tools.Kustomization]
	Application    = releases[tools.Application]
	ApplicationSet = releases[tools.ApplicationSet]
	PlainRelease   = virtual[tools.PlainRelease]

	HelmChart        = sources[tools.HelmChart]
	HelmRepository   = sources[tools.HelmRepository]
	GitRepository    = sources[tools.GitRepository]
	OCIRepository    = sources[tools.OCIRepository]
	Bucket           = sources[tools.Bucket]
	ExternalArtifact = sources[tools.ExternalArtifact]
)

// DefaultRelease is the kind of a release that is named without its kind: as an argument of inquest wait, and in the
// headings of a report.
var DefaultRelease = HelmRelease

// Register adds a deployer that is not in tools.All, such as one that exists only in a test. Call it before anything is collected or read.
func Register(tool *tools.Tool) {
	tools.All = append(tools.All, tool)
	for _, kind := range tool.Kinds {
		add(rowOf(kind))
	}
}

// Described returns the kind's description in package tools. It returns nil if k is nil or does not belong to a deployer.
func (k *Kind) Described() *tools.Kind {
	if k == nil {
		return nil
	}
	return k.description
}

func isSource(kind *tools.Kind) bool        { return kind.IsSource }
func isVirtual(kind *tools.Kind) bool       { return len(kind.Versions) == 0 }
func isServedRelease(kind *tools.Kind) bool { return !isSource(kind) && !isVirtual(kind) }

// addKinds adds a row for each of the deployers' kinds that is wanted.
func addKinds(wanted func(*tools.Kind) bool) map[*tools.Kind]*Kind {
	rows := map[*tools.Kind]*Kind{}
	for _, tool := range tools.All {
		for _, kind := range tool.Kinds {
			if wanted(kind) {
				rows[kind] = add(rowOf(kind))
			}
		}
	}
	return rows
}

func rowOf(kind *tools.Kind) Kind {
	row := Kind{
		Group: kind.Group, Name: kind.Name, Plural: kind.Plural, Aliases: kind.Aliases, Versions: kind.Versions, Role: Release,
		Custom: !isVirtual(kind), Virtual: isVirtual(kind), HoldsSecrets: isServedRelease(kind),
		Controller: kind.Controller, description: kind,
	}
	if kind.IsSource {
		row.Role = Source
	}
	if !kind.KeptWhole && !row.Virtual {
		// Kept must not be nil, or the allow-list would not apply to a kind whose description names no field.
		row.Kept = append([][]string{}, kind.Kept...)
	}
	return row
}
