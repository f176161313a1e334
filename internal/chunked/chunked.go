// Package chunked has a list that grows without being copied. A slice that is
// appended to takes about five times its final size in addresses on the way.
package chunked

import "iter"

const (
	shift = 14
	size  = 1 << shift
)

// List is empty as its zero value.
type List[T any] struct {
	chunks [][]T
	length int32
}

// Len is the number of elements.
func (l *List[T]) Len() int { return int(l.length) }

// At points to an element, until the next Add.
func (l *List[T]) At(i int32) *T { return &l.chunks[i>>shift][i&(size-1)] }

// Add appends an element, and gives its index.
func (l *List[T]) Add(value T) int32 {
	last := int(l.length >> shift)
	if last == len(l.chunks) {
		// The first chunk starts empty, so that a short list stays small.
		l.chunks = append(l.chunks, make([]T, 0, min(last, 1)*size))
	}
	l.chunks[last] = append(l.chunks[last][:l.length&(size-1)], value)
	l.length++
	return l.length - 1
}

// Clear empties the list, and keeps its memory.
func (l *List[T]) Clear() { l.length = 0 }

// All yields the indices and elements in order.
func (l *List[T]) All() iter.Seq2[int32, T] {
	return func(yield func(int32, T) bool) {
		for i := range l.length {
			if !yield(i, *l.At(i)) {
				return
			}
		}
	}
}
