package hashset

import "testing"

func TestHashSetRemembersAsItGrows(t *testing.T) {
	set := New(0)
	for _, want := range []bool{false, true} {
		for i := range uint64(1000) {
			if hash := i << 40; set.Add(hash) != want {
				t.Fatalf("Add(%d) did not return %v", hash, want)
			}
		}
	}
}
