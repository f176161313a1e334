package frr

import (
	"strings"

	"github.com/boomgate/boomgate/internal/files/ethernet/show"
	"github.com/boomgate/boomgate/internal/files/ethernet/switchfile"
	"github.com/boomgate/boomgate/internal/textio"
)

// cutHopLine takes apart a trimmed line that adds a hop to the route above it.
func cutHopLine(line string) (status byte, hop string, isHop bool) {
	if startsHop(line) {
		return ' ', line, true
	}
	mark, hop, _ := strings.Cut(line, " ")
	hop = strings.TrimLeft(hop, " ")
	if len(mark) != 1 && mark != "b*" || !startsHop(hop) {
		return 0, "", false
	}
	return mark[0], hop, true
}

func startsHop(text string) bool {
	for _, start := range []string{"via ", "is directly connected", "unreachable", "(blackhole)", "(ICMP "} {
		if strings.HasPrefix(text, start) {
			return true
		}
	}
	return false
}

var age = textio.LazyRegexp(`^(?:\d\d:\d\d:\d\d|\d+d\d\dh\d\dm|\d+w\dd\d\dh)$`)

func isAge(word string) bool { return age().MatchString(word) }

// words is what remains of a hop's text.
type words []string

// next is "" at the end.
func (w *words) next() string {
	if len(*w) == 0 {
		return ""
	}
	word := (*w)[0]
	*w = (*w)[1:]
	return word
}

// skip passes over a phrase, if it is next.
func (w *words) skip(phrase ...string) bool {
	for i, word := range phrase {
		if i >= len(*w) || (*w)[i] != word {
			return false
		}
	}
	*w = (*w)[len(phrase):]
	return true
}

func (w *words) skipNumbers() {
	for len(*w) > 0 && strings.Trim((*w)[0], "0123456789") == "" {
		w.next()
	}
}

// parseHop tells c of what it does not know.
func parseHop(c *candidate, text string) nextHop {
	// Old releases and SONiC put no space before the VRF.
	text = strings.Replace(text, "(vrf ", " (vrf ", 1)
	w := words(strings.FieldsFunc(text, func(r rune) bool { return r == ' ' || r == ',' }))
	if len(w) > 0 && isAge(w[len(w)-1]) {
		w = w[:len(w)-1]
	}

	var hop nextHop
	switch {
	case w.skip("via"):
		hop.Gateway = c.address(w.next())
		hop.Dev = w.takeDev()
	case w.skip("is", "directly", "connected"):
		hop.Dev = w.takeDev()
	default:
		hop.drop = w.takeDrop()
	}
	for len(w) > 0 {
		word := w.next()
		if !hop.takeFlag(word) && !hop.takeClause(c, word, &w) {
			c.doubt(show.Unknown("word", word))
		}
	}
	return hop
}

// wordsAfterGateway may stand where the interface would.
var wordsAfterGateway = show.Set("inactive", "onlink", "linkdown", "(recursive)", "(dup)", "(vrf",
	"src", "rmapsrc", "label", "weight", "backup", "SR-TE", "seg6", "seg6local")

func (w *words) takeDev() string {
	if len(*w) == 0 || wordsAfterGateway[(*w)[0]] {
		return ""
	}
	return textio.Printable(w.next())
}

func (w *words) takeDrop() switchfile.Type {
	// SONiC leaves this word out.
	isUnreachable := w.skip("unreachable")
	switch {
	case w.skip("(ICMP", "unreachable)"):
		return switchfile.Unreachable
	case w.skip("(ICMP", "admin-prohibited)"):
		return switchfile.Prohibit
	case w.skip("(blackhole)") || isUnreachable:
		return switchfile.Blackhole
	}
	return ""
}

func (h *nextHop) takeFlag(word string) (isKnown bool) {
	switch word {
	case "inactive":
		h.isInactive = true
	case "onlink":
		h.IsOnLink = true
	case "linkdown":
		h.IsLinkDown = true
	case "(recursive)":
		h.isRecursive = true
	case "(dup)":
		h.isDuplicate = true
	default:
		return false
	}
	return true
}

// takeClause reads what follows a word.
func (h *nextHop) takeClause(c *candidate, word string, w *words) (isKnown bool) {
	switch word {
	case "(vrf":
		h.isInOtherVRF = true
		if !strings.HasSuffix(w.next(), ")") {
			// SONiC repeats the interface, and never closes the bracket.
			w.skip(h.Dev)
		}
	case "src", "rmapsrc":
		h.source = c.address(w.next())
	case "weight", "backup":
		w.skipNumbers()
	case "SR-TE":
		w.skip("color")
		w.skipNumbers()
	case "label", "seg6", "seg6local":
		if word == "label" && w.skip("implicit-null") {
			break
		}
		// The rest describes the wrapping, in words of every kind.
		h.IsEncapsulated = true
		*w = nil
	default:
		return false
	}
	return true
}
