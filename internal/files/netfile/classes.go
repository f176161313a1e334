package netfile

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"github.com/boomgate/boomgate/fabric"
)

// This file reads the classes of a flows file. Any new word makes a class with
// lanes of its own, so a slip in one would hide a deadlock.

// answers are the words of the reply column that name no class.
var answers = map[string]bool{"no": false, "n": false, "none": false, "false": false, "-": false,
	"same": true, "yes": true, "y": true, "true": true, "x": true}

// classesOf reads a row's class and that of its reply.
func (fl *flowFile) classesOf() (class, replyClass int, err error) {
	name := fl.Plain(flowClass)
	reply := fl.Plain(flowReply)
	if err := cmp.Or(fl.checkWhole(flowClass, name), fl.checkWhole(flowReply, name), fl.checkBlank(name)); err != nil {
		return 0, 0, err
	}
	if class, err = fl.class(name); err != nil {
		return 0, 0, err
	}
	if replyClass, err = fl.replyClass(reply, class); err != nil {
		return 0, 0, err
	}
	return class, replyClass, fl.checkClassWords()
}

// checkWhole refuses a last word that may be the start of a known one, or of the row's class.
func (fl *flowFile) checkWhole(column int, class string) error {
	word := strings.ToLower(fl.Plain(column))
	if !fl.Unterminated() || !strings.HasSuffix(fl.Text(), fl.Field(column)) {
		return nil
	}
	if _, isAnswer := answers[word]; word == "" || isAnswer || fl.isClass(word) {
		return nil
	}
	for _, whole := range slices.Concat(fl.classes, []string{class, "same", "yes", "true"}) {
		if lower := strings.ToLower(whole); lower != word && strings.HasPrefix(lower, word) {
			return fmt.Errorf("the file ends in %q, the start of %q; if it is not cut off, end it with a newline", word, whole)
		}
	}
	return nil
}

func (fl *flowFile) isClass(word string) bool {
	return slices.ContainsFunc(fl.classes, func(class string) bool { return strings.EqualFold(class, word) })
}

func isBlank(class string) bool { return class == "" || class == "-" }

func (fl *flowFile) checkBlank(class string) error {
	if len(fl.rows) == 0 {
		fl.blank = isBlank(class)
	}
	if isBlank(class) != fl.blank && !fl.shared {
		return errors.New("some rows name a class and others none, which would be a class with lanes of its own; name them all")
	}
	return nil
}

// class numbers a class, and adds it if it is new.
func (fl *flowFile) class(name string) (int, error) {
	name = strings.TrimSuffix(name, ".0")
	if isBlank(name) {
		name = "0"
	}
	if !slices.Contains(fl.classes, name) {
		if err := fl.addClass(name); err != nil {
			return 0, err
		}
	}
	if fl.shared {
		return 0, nil
	}
	return slices.Index(fl.classes, name), nil
}

func (fl *flowFile) addClass(name string) error {
	lanes := len(fl.classes) + 1
	if !fl.shared {
		lanes *= fl.network.Lanes()
		if i := slices.IndexFunc(fl.classes, func(known string) bool { return areAlike(known, name) }); i >= 0 {
			return fmt.Errorf("%.40q would be a class with lanes of its own, and may be a slip for %.40q; "+
				"spell a class in one way, and give two classes names that differ by more", name, fl.classes[i])
		}
	}
	fl.classes = append(fl.classes, name)
	if lanes > fabric.MaxLanes {
		return fmt.Errorf("%d classes need %d lanes, more than the limit of %d", len(fl.classes), lanes, fabric.MaxLanes)
	}
	return nil
}

// replyClass is noReply for a flow that gets no answer.
func (fl *flowFile) replyClass(text string, class int) (int, error) {
	if text == "" {
		return noReply, nil
	}
	word := strings.ToLower(text)
	if yes, isAnswer := answers[word]; isAnswer {
		if !slices.Contains(fl.answers, word) {
			fl.answers = append(fl.answers, word)
		}
		if yes {
			return class, nil
		}
		return noReply, nil
	}
	// Read as a class, a 1 or a tick that means "yes" would prove a design on lanes that it does not have.
	if !strings.ContainsFunc(text, unicode.IsLetter) || word == "t" || word == "f" {
		return 0, fmt.Errorf("reply %q could be a class or a yes or no; write same, no, or a class with a name", text)
	}
	if answer := answerLike(text); answer != "" {
		return 0, fmt.Errorf("reply %q would be a class with lanes of its own; did you mean %q?", text, answer)
	}
	return fl.class(text)
}

// answerLike is the answer that a word may be a slip for, or "".
func answerLike(word string) string {
	letters := slices.Sorted(slices.Values(essence(word)))
	if string(letters) == "aems" || strings.HasPrefix(string(essence(word)), "same") {
		return "same"
	}
	for answer := range answers {
		if areAlike(word, answer) {
			return answer
		}
	}
	return ""
}

// checkClassWords refuses a class that is also an answer, or that has a known word among its own.
func (fl *flowFile) checkClassWords() error {
	separates := func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("/(),;", r) }
	for _, class := range fl.classes {
		name := strings.ToLower(class)
		if name == "same" || slices.Contains(fl.answers, name) {
			return fmt.Errorf("a class is called %q, which as a reply means yes or no; rename it", name)
		}
		for word := range strings.FieldsFuncSeq(name, separates) {
			if word != name && (answers[word] || fl.isClass(word)) {
				return fmt.Errorf("%q would be a class with lanes of its own; did you mean %q? Otherwise join its words by _", name, word)
			}
		}
	}
	return nil
}

// essence is the letters and digits of a name, without their case, width or accents.
func essence(name string) (kept []rune) {
	for _, r := range cases.Fold().String(norm.NFKD.String(name)) {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			kept = append(kept, r)
		}
	}
	return kept
}

// areAlike reports whether two names are the same number, have the same essence, or would have if two letters were swapped.
func areAlike(one, other string) bool {
	x, oneErr := strconv.ParseFloat(one, 64)
	y, otherErr := strconv.ParseFloat(other, 64)
	if oneErr == nil && otherErr == nil && x == y {
		return true
	}
	a, b := essence(one), essence(other)
	if len(a) != len(b) {
		return false
	}
	var differ []int
	for i := range a {
		if a[i] != b[i] {
			differ = append(differ, i)
		}
	}
	if len(differ) == 2 && isSwap(a, b, differ[0], differ[1]) {
		return true
	}
	// A letter of another alphabet may look just like a Latin one.
	isSlip := func(i int) bool {
		return unicode.IsLetter(a[i]) && unicode.IsLetter(b[i]) && (a[i] < utf8.RuneSelf) != (b[i] < utf8.RuneSelf)
	}
	return len(differ) == 0 || len(differ) < len(a) && !slices.ContainsFunc(differ, func(i int) bool { return !isSlip(i) })
}

// isSwap is false for two digits, as in vn01 and vn10, and across a digit, as in m2s and s2m.
func isSwap(a, b []rune, i, j int) bool {
	if a[i] != b[j] || a[j] != b[i] || unicode.IsDigit(a[i]) && unicode.IsDigit(a[j]) {
		return false
	}
	return j == i+1 || !slices.ContainsFunc(a[i:j+1], unicode.IsDigit)
}
