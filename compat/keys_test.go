package compat_test

import (
	"testing"

	"github.com/rdelay/rdelay/compat"
)

func TestKeysOf(t *testing.T) {
	for name, suffix := range map[string]string{
		"orders":        "{orders}",
		"{shop}:orders": "{shop}:orders",
		"a{b":           "a{b",
		"a}b":           "{a}b}",
		"订单 *":          "{订单 *}",
	} {
		want := compat.Keys{
			Ready:   name,
			Timeout: "redisson_delay_queue_timeout:" + suffix,
			Order:   "redisson_delay_queue:" + suffix,
			Channel: "redisson_delay_queue_channel:" + suffix,
		}
		if got := compat.KeysOf(name); got != want {
			t.Errorf("KeysOf(%q) = %+v, want %+v", name, got, want)
		}
	}
}
