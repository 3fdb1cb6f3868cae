package compat_test

import (
	"slices"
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

func TestFitsOneSlot(t *testing.T) {
	for name, want := range map[string]bool{
		"orders": true, "{shop}:orders": true, "a{b}c{": true, "}{a}": true,
		"": false, "a{b": false, "a{}b": false, "a}b": false, "a{}{b}": false,
	} {
		if got := compat.FitsOneSlot(name); got != want {
			t.Errorf("FitsOneSlot(%q) = %t", name, got)
		}
	}
}

func TestNamesOf(t *testing.T) {
	for key, want := range map[string][]string{
		"redisson_delay_queue_timeout:{orders}":      {"orders", "{orders}"},
		"redisson_delay_queue_timeout:{shop}:orders": {"{shop}:orders"},
		"redisson_delay_queue_timeout:{a}{b}":        {"{a}{b}"},
		"redisson_delay_queue_timeout:a{b":           {"a{b"},
		"redisson_delay_queue_timeout:{}":            {"{}"},
		"redisson_delay_queue_timeout:plain":         nil,
		"redisson_delay_queue:{orders}":              nil,
	} {
		if got := compat.NamesOf(key); !slices.Equal(got, want) {
			t.Errorf("NamesOf(%q) = %q, want %q", key, got, want)
		}
	}
}
