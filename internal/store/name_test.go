package store

import (
	"slices"
	"testing"
)

func TestFitsOneSlot(t *testing.T) {
	for name, want := range map[string]bool{
		"orders": true, "{shop}:orders": true, "a{b}c{": true, "}{a}": true,
		"": false, "a{b": false, "a{}b": false, "a}b": false, "a{}{b}": false,
	} {
		if got := fitsOneSlot(name); got != want {
			t.Errorf("fitsOneSlot(%q) = %t", name, got)
		}
	}
}

func TestNamesOfTimeoutKey(t *testing.T) {
	for key, want := range map[string][]string{
		"redisson_delay_queue_timeout:{orders}":      {"orders", "{orders}"},
		"redisson_delay_queue_timeout:{shop}:orders": {"{shop}:orders"},
		"redisson_delay_queue_timeout:{a}{b}":        {"{a}{b}"},
		"redisson_delay_queue_timeout:a{b":           {"a{b"},
		"redisson_delay_queue_timeout:{}":            {"{}"},
		"redisson_delay_queue_timeout:plain":         nil,
		"redisson_delay_queue:{orders}":              nil,
	} {
		if got := namesOfTimeoutKey(key); !slices.Equal(got, want) {
			t.Errorf("namesOfTimeoutKey(%q) = %q, want %q", key, got, want)
		}
	}
}
