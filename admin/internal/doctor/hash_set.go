package doctor

// hashSet holds a million hashes in 12 MB, where a map takes several times that.
type hashSet struct {
	slots []uint64 // 0 is free
	size  int
}

func newHashSet(expected int) *hashSet { return &hashSet{slots: make([]uint64, expected*3/2+8)} }

// add reports whether the set had the hash already.
func (s *hashSet) add(hash uint64) (had bool) {
	if s.size >= len(s.slots)*3/4 {
		old := s.slots
		s.slots, s.size = make([]uint64, 2*len(old)), 0
		for _, kept := range old {
			if kept != 0 {
				s.add(kept)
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
