package words

import "testing"

func TestCount(t *testing.T) {
	for _, c := range []struct {
		n          int
		noun, want string
	}{
		{n: 0, noun: "router", want: "0 routers"},
		{n: 1, noun: "router", want: "1 router"},
		{n: 1, noun: "class", want: "1 class"},
		{n: 2, noun: "class", want: "2 classes"},
	} {
		if got := Count(c.n, c.noun); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

func TestRoundedDown(t *testing.T) {
	if RoundedDown(3.999) != 3.99 || RoundedDown(0.29) != 0.29 {
		t.Errorf("3.999 and 0.29 are rounded down to %v and %v", RoundedDown(3.999), RoundedDown(0.29))
	}
}

func TestShellQuotesOnlyWhatNeedsIt(t *testing.T) {
	paths := []string{"a/b.json", "two words", "it's", "$HOME", ""}
	got := Shell([]string{"verify", "--fail=0-1,2"}, paths)
	const want = `verify --fail=0-1,2 a/b.json 'two words' 'it'\''s' '$HOME' ''`
	if got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if paths[1] != "two words" {
		t.Errorf("the caller's words became %q", paths)
	}
}
