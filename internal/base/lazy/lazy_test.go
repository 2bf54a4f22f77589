package lazy

import (
	"strconv"
	"testing"
)

func TestAnswersAreRightWhetherRememberedOrNot(t *testing.T) {
	even := Regexp(`[02468]$`)
	for range 2 {
		for n := range 2 * mostAnswers {
			if got := even.MatchString(strconv.Itoa(n)); got != (n%2 == 0) {
				t.Fatalf("%d: got %v", n, got)
			}
		}
	}
	if got := even.answered.Load(); got != mostAnswers {
		t.Errorf("it remembers %d answers, want %d", got, mostAnswers)
	}
}
