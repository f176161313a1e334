package leantest

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
)

// draft is a bundle that is being damaged, as the words of each line.
type draft struct {
	*rand.Rand
	lines [][]string
}

// damages has each as often as it should be drawn. Most keep the syntax, so that the checks are reached.
var damages = []func(*draft){
	(*draft).changeNumber, (*draft).changeNumber, (*draft).changeNumber, (*draft).changeNumber,
	(*draft).changeNumber, (*draft).changeNumber, (*draft).swapWords, (*draft).swapInOrder, (*draft).swapInOrder,
	(*draft).addWords, (*draft).addWords, (*draft).dropWords, (*draft).dropWords, (*draft).changeTraits,
	(*draft).changeMethod, (*draft).changeMethod, (*draft).dropLine, (*draft).doubleLine, (*draft).addLine,
	(*draft).cutLine, (*draft).changeByte,
}

// damaged is a bundle with one to three faults.
func damaged(r *rand.Rand, text string) string {
	d := &draft{Rand: r}
	for line := range strings.Lines(text) {
		d.lines = append(d.lines, strings.Fields(line))
	}
	for range oneOf(r, 1, 1, 1, 2, 2, 3) {
		oneOf(r, damages...)(d)
	}

	var out strings.Builder
	for _, words := range d.lines {
		out.WriteString(strings.Join(words, " ") + "\n")
	}
	if r.IntN(100) == 0 {
		return out.String()[:r.IntN(out.Len())]
	}
	return out.String()
}

// linesOf lists the lines that have one of some keywords.
func (d *draft) linesOf(keywords ...string) []int {
	var found []int
	for i, words := range d.lines {
		if slices.Contains(keywords, words[0]) {
			found = append(found, i)
		}
	}
	return found
}

// pick draws a keyword first, so that a rare kind of line is hit as often as a common one. Remarks are mostly spared.
func (d *draft) pick() int {
	dull := []string{"boomgate-bundle", "input", "reading", "covers", "assumes", "router", "method", "end"}
	var keywords []string
	for _, words := range d.lines {
		if !slices.Contains(dull, words[0]) && !slices.Contains(keywords, words[0]) {
			keywords = append(keywords, words[0])
		}
	}
	if len(keywords) == 0 || d.IntN(20) == 0 {
		return d.IntN(len(d.lines))
	}
	return oneOf(d.Rand, d.linesOf(oneOf(d.Rand, keywords...))...)
}

// likely is a word that some line with the same keyword has.
func (d *draft) likely(keyword string) string {
	words := d.lines[oneOf(d.Rand, d.linesOf(keyword)...)]
	if len(words) == 1 {
		return "0"
	}
	return oneOf(d.Rand, words[1:]...)
}

func (d *draft) changeNumber() {
	words := d.lines[d.pick()]
	if len(words) == 1 {
		return
	}
	word := &words[1+d.IntN(len(words)-1)]
	number, _ := strconv.Atoi(*word)
	switch {
	case words[0] == "masks":
		digits := []byte(*word)
		digits[d.IntN(len(digits))] = oneOf(d.Rand, []byte("00011224488cF")...)
		*word = string(digits)
	case d.IntN(12) == 0:
		*word = oneOf(d.Rand, "64", "65", "65534", "65535", "65536", "2147483647", "2147483648", "4294967295",
			"4294967296", "-1", "+1", "007")
	default:
		number = min(max(number, 0), 1<<20)
		near := oneOf(d.Rand, 0, number+1, max(number-1, 0), d.IntN(number+2))
		*word = oneOf(d.Rand, strconv.Itoa(near), strconv.Itoa(near), d.likely(words[0]))
	}
}

func (d *draft) swapWords() {
	if words := d.lines[d.pick()][1:]; len(words) > 0 {
		i, j := d.IntN(len(words)), d.IntN(len(words))
		words[i], words[j] = words[j], words[i]
	}
}

// swapInOrder swaps two buffers of the order. They are mostly near each other, so that it may still hold.
func (d *draft) swapInOrder() {
	var buffers []*string
	for _, line := range d.linesOf("order") {
		for i := range d.lines[line][1:] {
			buffers = append(buffers, &d.lines[line][1+i])
		}
	}
	if len(buffers) == 0 {
		d.changeNumber()
		return
	}
	i := d.IntN(len(buffers))
	j := (i + oneOf(d.Rand, 1, 2, 3, d.IntN(len(buffers)))) % len(buffers)
	*buffers[i], *buffers[j] = *buffers[j], *buffers[i]
}

// wordsPerItem is how many words a line can gain or lose at its end, and keep its syntax.
func wordsPerItem(keyword string) int {
	if slices.Contains([]string{"rule", "route", "from", "opens", "ports", "then"}, keyword) {
		return 2
	}
	return 1
}

func (d *draft) addWords() {
	words := &d.lines[d.pick()]
	for range wordsPerItem((*words)[0]) {
		*words = append(*words, d.likely((*words)[0]))
	}
}

func (d *draft) dropWords() {
	words := &d.lines[d.pick()]
	*words = (*words)[:max(1, len(*words)-wordsPerItem((*words)[0]))]
}

func (d *draft) cutLine() {
	words := &d.lines[d.pick()]
	*words = (*words)[:1+d.IntN(len(*words))]
}

// changeTraits draws those of a network, and the flow control of a plan.
func (d *draft) changeTraits() {
	for _, line := range d.linesOf("network") {
		words := d.lines[line]
		hasQueues := slices.Contains(words, "queues") != (d.IntN(8) == 0)
		traits := oneOf(d.Rand, "", "", "hashed ", "steady ") + oneOf(d.Rand, "", "wormhole ") +
			oneOf(d.Rand, "", "no-bubbles ")
		if hasQueues {
			traits += "queues"
		}
		d.lines[line] = append(words[:min(2, len(words))], strings.Fields(traits)...)
	}
	for _, line := range d.linesOf("plan") {
		words := d.lines[line]
		d.lines[line] = append(words[:min(3, len(words))], oneOf(d.Rand, "cut-through", "wormhole"))
	}
}

func (d *draft) changeMethod() {
	for _, line := range d.linesOf("method") {
		alike := []string{"order", "drain", "escape"}
		if slices.Contains(d.lines[line], "cycle") || slices.Contains(d.lines[line], "lost") {
			alike = []string{"cycle", "lost"}
		}
		anyMethod := oneOf(d.Rand, "order", "drain", "escape", "cycle", "lost", "bubble", "knot", "Order")
		d.lines[line] = []string{"method", oneOf(d.Rand, append(alike, anyMethod)...)}
	}
}

func (d *draft) dropLine() {
	line := d.pick()
	d.lines = slices.Delete(d.lines, line, line+1)
}

func (d *draft) doubleLine() {
	line := d.pick()
	d.lines = slices.Insert(d.lines, line, slices.Clone(d.lines[line]))
}

// rareLines are those that few true bundles have, each with the keywords that it may follow.
var rareLines = []struct{ line, after string }{
	{line: "failed 1", after: "mesh"},
	{line: "opens 1 1", after: "way"},
	{line: "group 0", after: "rule"},
	{line: "from 0 1", after: "header"},
	{line: "causes 0", after: "route"},
	{line: "overtakes", after: "route causes"},
	{line: "multicast 0 0 1", after: "batch"},
	{line: "plan 2 1 cut-through", after: "detours"},
	{line: "plan 1 8 wormhole", after: "detours route"},
	{line: "lease 4 4 1", after: "plan"},
	{line: "buffer 0 1 2", after: "plan lease"},
	{line: "reserve 0 1 2 100", after: "plan"},
	{line: "ring 0 1", after: "order"},
	{line: "pair 0 1", after: "method order"},
	{line: "packet 0 1 0 0", after: "method order packet"},
	{line: "then 0 0", after: "packet"},
	{line: "sibling 0 1", after: "packet"},
	{line: "others", after: "order packet"},
	{line: "moves 0", after: "order packet"},
}

func (d *draft) addLine() {
	for _, i := range d.Perm(len(rareLines)) {
		if places := d.linesOf(strings.Fields(rareLines[i].after)...); len(places) > 0 {
			place := oneOf(d.Rand, places[len(places)-1], oneOf(d.Rand, places...))
			d.lines = slices.Insert(d.lines, place+1, strings.Fields(rareLines[i].line))
			return
		}
	}
}

func (d *draft) changeByte() {
	words := d.lines[d.IntN(len(d.lines))]
	word := &words[d.IntN(len(words))]
	changed := []byte(*word)
	changed[d.IntN(len(changed))] = oneOf(d.Rand, byte(d.IntN(256)), oneOf(d.Rand, []byte("\x00\t\n\v\f\r #019")...))
	*word = string(changed)
}
