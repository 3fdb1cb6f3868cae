package objstream

import "sort"

// span is where an object lies in the payload.
type span struct{ start, end uint32 }

// handleTable has the span of each handle. It grows by chunks, because the
// copies that append leaves behind could take many times the payload.
type handleTable struct {
	chunks []*[chunkSize]span
	len    int
}

const chunkSize = 128

func (t *handleTable) add(start int) (handle int) {
	if t.len == len(t.chunks)*chunkSize {
		t.chunks = append(t.chunks, new([chunkSize]span))
	}
	*t.at(t.len) = span{start: uint32(start)}
	t.len++
	return t.len - 1
}

func (t *handleTable) at(handle int) *span { return &t.chunks[handle/chunkSize][handle%chunkSize] }

// countBefore returns how many handles the stream has given out when it reaches
// pos. An object starts before the names in its class description but gets its
// handle after them, so pos must not be inside a description.
func (t *handleTable) countBefore(pos int) int {
	return sort.Search(t.len, func(i int) bool { return int(t.at(i).start) >= pos })
}

// description is where a class is described in the payload.
type description struct {
	start, end int
	class      *class
	count      int // of the classes described up to its end
}

// descriptionsBefore returns how many of the descriptions start before pos.
func descriptionsBefore(all []description, pos int) int {
	return sort.Search(len(all), func(i int) bool { return all[i].start >= pos })
}
