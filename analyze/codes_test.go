package analyze

import (
	"os"
	"regexp"
	"slices"
	"testing"

	"github.com/inquest/inquest/internal/model/analysis"
)

func TestEachCauseHasAConstant(t *testing.T) {
	source, err := os.ReadFile("codes.go")
	if err != nil {
		t.Fatal(err)
	}
	var constants, causes []string
	for _, m := range regexp.MustCompile(`Cause = "(.+)"`).FindAllSubmatch(source, -1) {
		constants = append(constants, string(m[1]))
	}
	for _, cause := range Internal(analysis.Key).Causes() {
		causes = append(causes, cause.Code)
	}
	if slices.Sort(causes); !slices.Equal(constants, causes) {
		t.Errorf("the constants are\n%v, and the causes\n%v", constants, causes)
	}
}
