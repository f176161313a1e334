package sim

import (
	"strings"
	"testing"
)

func TestARunIsRefusedAtTheMemoryLimit(t *testing.T) {
	const limit = 1 << 20
	for buffer, fits := range map[int]bool{16: true, 60000: false} {
		c := Defaults()
		c.Routers = 4
		c.Terminals = 8
		c.Scheme = Minimal
		c.Traffic = "next-router"
		c.Load = 1
		c.Buffer = buffer
		e, err := newEngine(t.Context(), &c)
		if err != nil {
			t.Fatal(err)
		}
		if err := e.budgetMemory(limit, true); err != nil {
			t.Fatal(err)
		}
		_, err = e.run(t.Context(), nil)
		if (err == nil) != fits || !fits && !strings.Contains(err.Error(), "memory limit of 1 MiB") {
			t.Errorf("buffers of %d flits: %v", buffer, err)
		}
		if err := e.budgetMemory(detailBytes, true); err == nil {
			t.Error("the figures of all channels were given the room of one")
		}
	}
}
