package quiet

import (
	"io"
	"log"
	"testing"
)

func TestTheStandardLoggerIsOff(t *testing.T) {
	if log.Writer() != io.Discard {
		t.Errorf("the standard logger writes to %T", log.Writer())
	}
}
