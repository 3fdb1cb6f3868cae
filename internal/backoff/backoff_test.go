package backoff_test

import (
	"math"
	"testing"
	"time"

	"github.com/rdelay/rdelay/internal/backoff"
)

func TestDelayDoublesUpToTheLimitWithJitter(t *testing.T) {
	policy := backoff.Policy{First: time.Second, Limit: 10 * time.Minute}
	for failures, longest := range map[int]time.Duration{
		1: time.Second, 2: 2 * time.Second, 10: 512 * time.Second,
		11: policy.Limit, 64: policy.Limit, math.MaxInt: policy.Limit,
	} {
		seen := map[time.Duration]bool{}
		for range 100 {
			delay := policy.Delay(failures)
			if delay > longest || delay < longest*3/4 {
				t.Fatalf("after %d failures the delay is %v, want up to a quarter below %v", failures, delay, longest)
			}
			seen[delay] = true
		}
		if len(seen) == 1 {
			t.Errorf("after %d failures there is no jitter", failures)
		}
	}
}
