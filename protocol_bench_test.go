package boomgate_test

import (
	"testing"

	"github.com/boomgate/boomgate"
	"github.com/boomgate/boomgate/internal/testenv"
	"github.com/boomgate/boomgate/verify"
)

// BenchmarkAllToAllProtocol reads and proves a protocol in which every host is a home, and may snoop every other.
func BenchmarkAllToAllProtocol(b *testing.B) {
	messages := testenv.File(b, "messages.csv", `message,src,dst,class,causes
read,*,*,request,snoop data
snoop,*,*,snoop,answer
answer,*,sender,response,
data,*,sender,response,
`)
	for _, network := range []string{"mesh:16x8", "mesh:16x16", "mesh:32x16"} {
		b.Run(network, func(b *testing.B) {
			for b.Loop() {
				design, err := boomgate.Load(b.Context(), []string{network, messages}, boomgate.ReadOptions{Routing: "dor"})
				if err != nil {
					b.Fatal(err)
				}
				if v, err := boomgate.Verify(b.Context(), design, verify.Options{}); err != nil || !v.Holds() {
					b.Fatal(v, err)
				}
			}
		})
	}
}
