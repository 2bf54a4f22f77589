package when

import (
	"slices"
	"testing"
	"time"
)

var unknown time.Time

func minute(n int) time.Time { return time.Date(2026, time.March, 1, 10, n, 0, 0, time.UTC) }

func TestUnknownTimesAreNeverChosenOrMeasured(t *testing.T) {
	if got := Earliest(unknown, minute(2), unknown, minute(1)); !got.Equal(minute(1)) {
		t.Errorf("the earliest is %s", got)
	}
	if got := FirstKnown(unknown, minute(2), minute(1)); !got.Equal(minute(2)) {
		t.Errorf("the first known is %s", got)
	}
	for _, i := range []Interval{{unknown, minute(1)}, {minute(1), unknown}, {minute(2), minute(1)}} {
		if i.Length() != 0 {
			t.Errorf("%v lasts %s", i, i.Length())
		}
	}
}

func TestOverlappingIntervalsCountOnce(t *testing.T) {
	window := Interval{minute(1), minute(10)}
	intervals := []Interval{{minute(8), unknown}, {minute(0), minute(3)}, {minute(2), minute(4)}, {unknown, minute(6)}}
	want := []Interval{{minute(1), minute(4)}, {minute(8), minute(10)}}
	if got := Merged(intervals, window); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	if got := Covered(intervals, window); got != 5*time.Minute {
		t.Errorf("they cover %s", got)
	}
}
