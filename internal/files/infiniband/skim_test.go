package infiniband

import (
	"strings"
	"testing"
)

// The quick readers take only what they have seen before, or what the tools print exactly. So a change to
// any byte of a late row must have the same outcome as in a file that is too odd for them.
func TestQuickReadersAgreeWithCarefulOnes(t *testing.T) {
	const list, fdbs, lfts = "opensm-subnet.lst", "opensm.fdbs", "opensm-lfts.dump"
	withCR := func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") }
	cases := []struct {
		file, beside, row string
		odd               func(string) string
	}{
		{file: fdbs, beside: list, row: "0x0004", odd: withCR},
		{file: lfts, beside: list, row: "0x0004", odd: withCR},
		{file: list, beside: fdbs, row: "{ SW Ports", odd: strings.NewReplacer("PN:", "pn:").Replace},
	}
	outcome := func(d dump) string {
		s, err := d.read(Options{})
		if err != nil {
			return strings.ToLower(err.Error())
		}
		return judge(t, s).Certificate.Subject
	}
	for _, c := range cases {
		whole := ring(t, c.file, c.beside)
		text := whole[c.file]
		start := strings.LastIndex(text, "\n"+c.row) + 1
		length := min(170, strings.Index(text[start:], "\n")+1)
		for at := start; at < start+length; at++ {
			for _, with := range "19:? \n" {
				changed := text[:at] + string(with) + text[at+1:]
				quick := outcome(whole.with(c.file, changed))
				if careful := outcome(whole.with(c.file, c.odd(changed))); quick != careful {
					t.Errorf("%s with %q in column %d: %s, but read with care %s", c.file, with, at-start, quick, careful)
				}
			}
		}
	}
}
