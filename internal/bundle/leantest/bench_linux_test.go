package leantest

import (
	"path/filepath"
	"syscall"
	"testing"

	"github.com/boomgate/boomgate"
	"github.com/boomgate/boomgate/internal/testenv"
	"github.com/boomgate/boomgate/mesh"
)

func BenchmarkTableOf256(b *testing.B)  { benchmarkTable(b, 256) }
func BenchmarkTableOf1024(b *testing.B) { benchmarkTable(b, 1024) }

func BenchmarkFatTreeOf2048Hosts(b *testing.B) {
	for network, hostsPerLeaf := range map[string]int{"fattree:64,32": 32, "fattree3:8,16": 16} {
		for _, routing := range []string{"updown", "ecmp"} {
			b.Run(network+"/"+routing, func(b *testing.B) {
				opt := boomgate.ReadOptions{Routing: routing, Hosts: hostsPerLeaf}
				benchmark(b, testenv.Must(boomgate.Load(b.Context(), []string{network}, opt)))
			})
		}
	}
}

func benchmarkTable(b *testing.B, routers int) {
	verifiedCheck(b)
	opt := boomgate.GenerateOptions{Spec: mesh.Spec{Routers: routers}}
	benchmark(b, testenv.Must(boomgate.Generate(b.Context(), opt)).Design())
}

// benchmark measures "verified-check FILE", and the same with the design's image.
func benchmark(b *testing.B, design *boomgate.Design) {
	verifiedCheck(b)
	v := verified(b, design, "")
	path := saveBundle(b, v)
	b.Run("alone", func(b *testing.B) { measure(b, path) })
	b.Run("image", func(b *testing.B) {
		image := filepath.Join(b.TempDir(), "routes.memh")
		if err := v.Save(b.Context(), image, boomgate.ExportOptions{}); err != nil {
			b.Fatal(err)
		}
		measure(b, path, image)
	})
}

func measure(b *testing.B, args ...string) {
	var seconds float64
	var kibibytes int64
	for b.Loop() {
		cmd := verifiedCheck(b, args...)
		run(b, cmd).want(b, holds)
		seconds += (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds()
		kibibytes = int64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)
	}
	b.ReportMetric(seconds/float64(b.N), "cpu-s/op")
	// Linux counts in what this process had when it started the program.
	b.ReportMetric(float64(kibibytes)/1024, "MiB-at-most")
}
