package suggest

import "testing"

func TestHint(t *testing.T) {
	for typed, want := range map[string]string{
		"birnr":   `; did you mean "brinr"?`,
		"RAND":    `; did you mean "random"?`,
		"valiant": "",
		"":        "",
	} {
		if got := Hint(typed, []string{"brinr", "rinr", "random"}); got != want {
			t.Errorf("%q: %q, want %q", typed, got, want)
		}
	}
}

func TestIsSlip(t *testing.T) {
	for typed, want := range map[string]bool{"LANE": true, "lanes": true, "lne": true, "lnae": false, "via": false} {
		if got := IsSlip(typed, "lane"); got != want {
			t.Errorf("%q: %v, want %v", typed, got, want)
		}
	}
}
