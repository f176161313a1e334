package boomgate

import (
	"errors"
	"io"
)

func (v *Verification) exportNetwork(io.Writer, Format) error {
	return errors.New("only full-mesh tables can be exported")
}
