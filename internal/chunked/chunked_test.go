package chunked

import "testing"

func TestListKeepsOrderAcrossChunks(t *testing.T) {
	const n = 2*size + 3
	var l List[int32]
	for i := range int32(n) {
		if at := l.Add(-i); at != i {
			t.Fatalf("element %d was put at %d", i, at)
		}
	}
	seen := 0
	for i, value := range l.All() {
		seen++
		if value != -i {
			t.Fatalf("element %d is %d", i, value)
		}
	}
	if seen != n || l.Len() != n {
		t.Errorf("saw %d of %d elements, want %d", seen, l.Len(), n)
	}
}
