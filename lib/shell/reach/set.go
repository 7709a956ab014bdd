package reach

// A set holds hashes. It is several times as fast as a map of strings, and a scan spends most of its time here.
type set struct {
	slots []uint64
	count int
}

func (s *set) has(hash uint64) bool { return len(s.slots) > 0 && *s.slot(hash | 1) != 0 }

// add reports whether a hash is new.
func (s *set) add(hash uint64) bool {
	if 3*s.count >= 2*len(s.slots) {
		old := s.slots
		s.slots = make([]uint64, max(2048, 2*len(old)))
		for _, held := range old {
			if held != 0 {
				*s.slot(held) = held
			}
		}
	}
	slot := s.slot(hash | 1)
	if *slot != 0 {
		return false
	}
	*slot, s.count = hash|1, s.count+1
	return true
}

// slot returns the place of a hash, or the empty one that it would take.
func (s *set) slot(hash uint64) *uint64 {
	mask := uint64(len(s.slots) - 1)
	at := hash >> 1 & mask
	for s.slots[at] != 0 && s.slots[at] != hash {
		at = (at + 1) & mask
	}
	return &s.slots[at]
}
