package schema

import (
	"iter"
	"slices"
)

// Types yields the root, the registered classes, and all that they reach.
func (s *Schema) Types() iter.Seq[*Type] {
	return reachable(slices.Concat([]*Type{s.Root}, s.Registered)...)
}

// reachable yields the given types and all that they hold. Of the types that
// share a struct, it yields the first.
func reachable(roots ...*Type) iter.Seq[*Type] {
	return func(yield func(*Type) bool) {
		seen := make(map[*Struct]bool)
		for queue := slices.Clone(roots); len(queue) > 0; queue = queue[1:] {
			t := queue[0]
			if t == nil || seen[t.Struct] {
				continue
			}
			if !yield(t) {
				return
			}
			if queue = append(queue, t.Key, t.Elem); t.Struct == nil {
				continue
			}
			seen[t.Struct] = true
			for _, f := range t.Struct.Declared {
				queue = append(queue, f.Type)
			}
			if t.Struct.Extends != nil {
				queue = append(queue, t.Struct.Extends.Type)
			}
		}
	}
}
