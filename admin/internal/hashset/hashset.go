// Package hashset remembers which of millions of items have been met.
package hashset

// Set holds a million hashes in 12 MB, where a map takes several times that.
type Set struct {
	slots []uint64 // 0 is free
	size  int
}

// New returns a set with room for so many hashes.
func New(expected int) *Set { return &Set{slots: make([]uint64, expected*3/2+8)} }

// Add reports whether the set had the hash already.
func (s *Set) Add(hash uint64) (had bool) {
	if s.size >= len(s.slots)*3/4 {
		old := s.slots
		s.slots, s.size = make([]uint64, 2*len(old)), 0
		for _, kept := range old {
			if kept != 0 {
				s.Add(kept)
			}
		}
	}
	hash = max(hash, 1)
	for i := hash % uint64(len(s.slots)); ; i = (i + 1) % uint64(len(s.slots)) {
		switch s.slots[i] {
		case hash:
			return true
		case 0:
			s.slots[i], s.size = hash, s.size+1
			return false
		}
	}
}
