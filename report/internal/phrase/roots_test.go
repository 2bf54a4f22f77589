package phrase

import (
	"slices"
	"testing"

	"github.com/inquest/inquest/analyze"
)

func TestRootsAreGroupedOnlyByWhatTheyShareInOneCluster(t *testing.T) {
	root := func(shared, cluster string) analyze.Root {
		return analyze.Root{Cause: "image-registry-unreachable", Shared: shared, Cluster: cluster}
	}
	var sizes []int
	for _, group := range RootGroups([]analyze.Root{
		root("registry a.test", ""), root("", ""), root("", ""), root("registry a.test", ""), root("registry a.test", "tenant"),
	}) {
		sizes = append(sizes, len(group))
	}
	if want := []int{2, 1, 1, 1}; !slices.Equal(sizes, want) {
		t.Errorf("the groups have %v roots, want %v", sizes, want)
	}
}

func TestEvidenceThatRepeatsTheFirstFailureTakesNoRoom(t *testing.T) {
	root := analyze.Root{
		FirstFailure: &analyze.FirstFailure{Message: "install failed: quota exceeded"},
		Evidence:     []analyze.Citation{{Text: "quota exceeded"}, {Text: "it may be this pod", Inferred: true}, {Text: "one too many"}},
	}
	if got, want := lines(CauseFacts(root, 1)), []string{"evidence: inferred: it may be this pod"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
