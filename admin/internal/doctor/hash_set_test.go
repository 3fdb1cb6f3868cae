package doctor

import "testing"

func TestHashSetRemembersAsItGrows(t *testing.T) {
	set := newHashSet(0)
	for _, want := range []bool{false, true} {
		for i := range uint64(1000) {
			if hash := i << 40; set.add(hash) != want {
				t.Fatalf("add(%d) did not return %v", hash, want)
			}
		}
	}
}
