package activity

import (
	"testing"
	"time"
)

func TestALongCurveStaysShortAndEven(t *testing.T) {
	var s Stage
	for n := range 5000 {
		s.Read("Elo", float64(-n), n, "pairs")
		points := s.Curves[0].Points
		last := len(points) - 1
		if last >= mostPoints || last < min(n, mostPoints/2) || points[0][0] != 0 || points[last] != [2]float64{float64(n), float64(-n)} {
			t.Fatalf("after %d readings the points are %v", n+1, points)
		}
		for i := 2; i < last; i++ {
			if points[i][0]-points[i-1][0] != points[1][0] {
				t.Fatalf("after %d readings the points are uneven: %v", n+1, points)
			}
		}
	}
}

func TestStoredWorkDoesNotCountTowardsTheRate(t *testing.T) {
	var s Stage
	s.Advance("pairs", 900, 1000)
	s.Since = s.Since.Add(-10*time.Second - settling)
	s.Advance("pairs", 920, 1000)
	if rate := s.Rate(s.Since.Add(10*time.Second + settling)); rate != 2 {
		t.Errorf("the rate is %g", rate)
	}
}
