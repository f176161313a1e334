package check_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/boomgate/boomgate/internal/bundle"
	"github.com/boomgate/boomgate/internal/testenv"
	"github.com/boomgate/boomgate/verify/check"
)

// The ports 1 and 2 of one router lead to one host, and so to one receive queue. Packets are for port 1.
const hostWithTwoPorts = `boomgate-bundle 1
network 1 queues
router
terminal 0 0 0
terminal 0 1 1
terminal 0 2 1
way %s
rule 0
header 1 0 0 0
from 0 0
route 0 0
method order
order 0 1 2
end
`

func TestNoChoiceMayLeadToTheWrongPortOfTheRightHost(t *testing.T) {
	for outputs, arrives := range map[string]bool{"1": true, "2": false, "1 2": false, "2 1": false} {
		b := testenv.Must(bundle.Read("b", strings.NewReader(fmt.Sprintf(hostWithTwoPorts, outputs))))
		if err := b.Judge(t.Context()); errors.Is(err, check.ErrRejected) == arrives {
			t.Errorf("with the outputs %s: %v", outputs, err)
		}
	}
}
