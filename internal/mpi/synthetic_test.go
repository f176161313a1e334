package mpi

import (
	"slices"
	"strings"
	"testing"
)

func mustGenerate(t *testing.T, s Synthetic) *Program {
	t.Helper()
	program, err := Generate(s)
	if err != nil {
		t.Fatal(err)
	}
	return program
}

func TestMessagesOf64Ranks(t *testing.T) {
	for pattern, want := range map[Pattern][2]int{
		AllToAll:  {64 * 63, 64 * 63 * 1024},
		FFT:       {64 * 14, 64 * 14 * 1024},
		Halo:      {64 * 6, 64 * 6 * 1024},
		Multigrid: {2*64*6 + 2*56 + 8*6, 2*64*6*1024 + (2*56+8*6)*256},
		CG:        {64*3 + 56 + 64*12, (64*3+56)*1024 + 64*12*8},
	} {
		count, bytes := mustGenerate(t, Synthetic{Pattern: pattern, Ranks: 64, Bytes: 1024, Iterations: 1}).Messages()
		if [2]int{count, int(bytes)} != want {
			t.Errorf("%s: %d messages of %d bytes, want %v", pattern, count, bytes, want)
		}
	}
}

func TestHaloNeighbours(t *testing.T) {
	var got []int32
	for _, o := range mustGenerate(t, Synthetic{Pattern: Halo, Ranks: 60, Bytes: 1, Iterations: 1}).ops.All() {
		if o.Rank == 0 && o.Kind == Send {
			got = append(got, o.Peer)
		}
	}
	if want := []int32{1, 4, 5, 15, 20, 40}; !slices.Equal(got, want) {
		t.Errorf("rank 0 of 5×4×3 sends to %v, want %v", got, want)
	}
}

func TestGenerateRefuses(t *testing.T) {
	for want, s := range map[string]Synthetic{
		`did you mean "halo"`: {Pattern: "hallo", Ranks: 8, Bytes: 1, Iterations: 1},
		"ranks, not 1":        {Pattern: Halo, Ranks: 1, Bytes: 1, Iterations: 1},
		"bytes, not 0":        {Pattern: Halo, Ranks: 8, Bytes: 0, Iterations: 1},
		"operations":          {Pattern: AllToAll, Ranks: 100_000, Bytes: 1, Iterations: 1},
	} {
		if _, err := Generate(s); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
