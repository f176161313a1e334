package hardware

import (
	"fmt"
	"strings"
	"testing"
)

func TestHeaderHoldsEveryEntry(t *testing.T) {
	const program = `#include <stdio.h>
#include "routes.h"
#ifndef MY_OFC_PACKET
#define my_cri(r, d, p) 0u
#define my_crl(r, p) 0u
#endif
int main(void) {
  for (unsigned r = 0; r < MY_ROUTERS; r++)
    for (unsigned d = 0; d < MY_ROUTERS; d++)
      for (unsigned p = 0; p < MY_PORTS; p++)
        printf("%d %d %u %u\n", my_neighbour(r, p) == (int)d, my_may_detour(r, d, p), my_cri(r, d, p), my_crl(r, p));
}
`
	eachSpecimen(t, 33, func(t *testing.T, s specimen) {
		l := s.layout()
		files := map[string]string{"main.c": program, "routes.h": source(l.WriteHeader)}
		_, got, err := runIn(t, files, "gcc -std=c99 -pedantic -Wall -Wextra -Wconversion -Werror main.c", "./a.out")
		if err != nil || got != s.entries(l.ports) {
			t.Errorf("%v: %.500s", err, got)
		}
	})
}

func TestModuleHoldsEveryEntry(t *testing.T) {
	const bench = `module list;
  logic [%[1]d-1:0] router, dst; logic [%[2]d-1:0] port; logic [%[3]d-1:0] direct, detours; %[5]s
  my_routes dut (.*);
  initial for (integer r = 0; r < %[4]d; r++) for (integer d = 0; d < %[4]d; d++)
  for (integer p = 0; p < %[3]d; p++) begin
    router = r; dst = d; port = p;
    #1 $display("%%0d %%0d %%0d %%0d", direct[p], detours[p], cri, crl);
  end
endmodule
`
	eachSpecimen(t, 11, func(t *testing.T, s specimen) {
		l := s.layout()
		credits := "logic [15:0] cri, crl, lease_cap, lease_window, lease_idle;"
		if s.table.Plan() == nil {
			credits = "wire cri = 0, crl = 0;"
		}
		width := func(count int) int { return len(fmt.Sprintf("%b", count-1)) }
		module := source(l.WriteVerilog)
		files := map[string]string{
			"list.sv":   fmt.Sprintf(bench, width(l.routers), width(l.ports), l.ports, l.routers, credits),
			"routes.sv": module,
		}
		_, got, err := runIn(t, files, "iverilog -g2012 -DSYNTHESIS routes.sv list.sv", "vvp -n a.out")
		if err != nil || got != s.entries(l.ports) {
			t.Errorf("%v: %.500s", err, got)
		}
		_, got, err = runIn(t, files, "iverilog -g2012 routes.sv", "vvp -n a.out")
		if err != nil || !strings.Contains(got, "PASS") {
			t.Errorf("the test bench: %v: %s", err, got)
		}
	})
}

func TestBenchFailsOnAWrongEntry(t *testing.T) {
	module := source(newSpecimen(t, 6, false).layout().WriteVerilog)
	for old, wrong := range map[string]string{
		": detours = 8'h": ": detours = ~8'h",
		"] = 1'b1":        "] = 1'b0",
		"cri = 16'd":      "cri = 16'd1",
		"crl = 16'd":      "crl = 16'd1",
	} {
		files := map[string]string{"routes.sv": strings.Replace(module, old, wrong, 1)}
		_, got, err := runIn(t, files, "iverilog -g2012 routes.sv", "vvp -n a.out")
		if err == nil || !strings.Contains(got, "FAIL") {
			t.Errorf("with %q: %v: %s", wrong, err, got)
		}
	}
}
