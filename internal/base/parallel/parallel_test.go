package parallel

import (
	"slices"
	"testing"
)

func TestMapKeepsTheOrder(t *testing.T) {
	if got := Map([]int{3, 1, 2, 5, 4}, func(n int) int { return n * n }); !slices.Equal(got, []int{9, 1, 4, 25, 16}) {
		t.Errorf("got %v", got)
	}
}

func TestPanicReachesTheCaller(t *testing.T) {
	defer func() {
		if cause := recover(); cause != "boom" {
			t.Errorf("recovered %v", cause)
		}
	}()
	Times(4, func(int) bool { panic("boom") })
}
