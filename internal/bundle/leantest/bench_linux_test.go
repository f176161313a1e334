package leantest

import (
	"syscall"
	"testing"

	"github.com/boomgate/boomgate"
	"github.com/boomgate/boomgate/internal/testenv"
	"github.com/boomgate/boomgate/mesh"
)

func BenchmarkTableOf256(b *testing.B)  { benchmarkTable(b, 256) }
func BenchmarkTableOf1024(b *testing.B) { benchmarkTable(b, 1024) }

func BenchmarkFatTreeOf2048Hosts(b *testing.B) {
	for _, routing := range []string{"updown", "ecmp"} {
		b.Run(routing, func(b *testing.B) {
			opt := boomgate.ReadOptions{Routing: routing, Hosts: 32}
			benchmark(b, testenv.Must(boomgate.Load(b.Context(), []string{"fattree:64,32"}, opt)))
		})
	}
}

func benchmarkTable(b *testing.B, routers int) {
	verifiedCheck(b)
	opt := boomgate.GenerateOptions{Spec: mesh.Spec{Routers: routers}}
	benchmark(b, testenv.Must(boomgate.Generate(b.Context(), opt)).Design())
}

// benchmark measures "verified-check FILE".
func benchmark(b *testing.B, design *boomgate.Design) {
	verifiedCheck(b)
	path := saveBundle(b, verified(b, design, ""))
	var seconds float64
	var kibibytes int64
	for b.Loop() {
		cmd := verifiedCheck(b, path)
		run(b, cmd).want(b, holds)
		seconds += (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds()
		kibibytes = int64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)
	}
	b.ReportMetric(seconds/float64(b.N), "cpu-s/op")
	// Linux counts in what this process had when it started the program.
	b.ReportMetric(float64(kibibytes)/1024, "MiB-at-most")
}
