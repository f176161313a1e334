package ethernet

import (
	"bytes"
	"slices"
	"sync"

	"github.com/boomgate/boomgate/internal/files/ethernet/eos"
	"github.com/boomgate/boomgate/internal/files/ethernet/frr"
	"github.com/boomgate/boomgate/internal/files/ethernet/iproute"
	"github.com/boomgate/boomgate/internal/files/ethernet/lldpd"
	"github.com/boomgate/boomgate/internal/files/ethernet/switchfile"
)

// formats has those of every program. The reader of another one gets a package of its own, and a place here.
var formats = sync.OnceValue(func() []switchfile.Format {
	return slices.Concat(lldpd.Formats(), iproute.Formats(), frr.Formats(), eos.Formats())
})

// signLength is how far into a file its format must show. A capture may have thousands of files.
const signLength = 4096

// Recognize tells the format of a file from its start. It is nil for any other file.
func Recognize(head []byte) *switchfile.Format {
	head = head[:min(len(head), signLength)]
	all := formats()
	for i := range all {
		if all[i].Matches(head) {
			return &all[i]
		}
	}
	return nil
}

// IsEmpty reports whether a file holds no more than a command prints when it has nothing to list.
func IsEmpty(head []byte) bool { return len(bytes.Trim(head, "[] \t\n")) == 0 || frr.IsEmpty(head) }

// Resembles reports whether a file of no known format holds what could be part of a capture.
func Resembles(head []byte) bool {
	return iproute.Resembles(head) || frr.Resembles(head) || eos.Resembles(head)
}
