package netfile

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/boomgate/boomgate/fabric"
)

// This file reads the classes of a flows file. Any new word makes a class with
// lanes of its own, so a slip in one would hide a deadlock.

// answers are the words of the reply column that name no class, and whether each means that there is a reply.
var answers = map[string]bool{
	"no": false, "n": false, "none": false, "false": false, "-": false,
	"same": true, "yes": true, "y": true, "true": true, "x": true,
}

// readClasses reads a row's class and that of its reply.
func (fl *flowFile) readClasses(row *flowRow) error {
	name := fl.Plain(flowClass)
	reply := fl.Plain(flowReply)
	for _, column := range []int{flowClass, flowReply} {
		if err := fl.checkWhole(column, name); err != nil {
			return err
		}
	}
	if err := fl.checkBlank(name); err != nil {
		return err
	}

	var err error
	row.class, err = fl.class(name)
	if err != nil {
		return err
	}
	row.replyClass, err = fl.replyClass(reply, row.class)
	if err != nil {
		return err
	}
	return fl.checkClassWords()
}

// checkWhole refuses a file's last word if it may be the start of a known one, or of the row's class.
func (fl *flowFile) checkWhole(column int, class string) error {
	word := strings.ToLower(fl.Plain(column))
	endsFile := fl.Unterminated() && strings.HasSuffix(fl.Text(), fl.Field(column))
	_, isAnswer := answers[word]
	if !endsFile || word == "" || isAnswer || fl.isClass(word) {
		return nil
	}

	for _, whole := range slices.Concat(fl.classes, []string{class, "same", "yes", "true"}) {
		lower := strings.ToLower(whole)
		if lower != word && strings.HasPrefix(lower, word) {
			return fmt.Errorf("the file ends in %q, the start of %q; if it is not cut off, end it with a newline", word, whole)
		}
	}
	return nil
}

func (fl *flowFile) isClass(word string) bool {
	return slices.ContainsFunc(fl.classes, func(class string) bool { return strings.EqualFold(class, word) })
}

func isBlank(class string) bool { return class == "" || class == "-" }

// checkBlank requires that all rows name a class, or none, unless the classes share their lanes.
func (fl *flowFile) checkBlank(class string) error {
	if len(fl.rows) == 0 {
		fl.blank = isBlank(class)
	}
	if isBlank(class) != fl.blank && !fl.shared {
		return errors.New("some rows name a class and others none, " +
			"which would be a class with lanes of its own; name them all")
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
		if known, ok := firstAlike(fl.classes, name); ok {
			return fmt.Errorf("%.40q would be a class with lanes of its own, and may be a slip for %.40q; "+
				"spell a class in one way, and give two classes names that differ by more", name, known)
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
	letters := essence(word)
	isAnagramOfSame := string(slices.Sorted(slices.Values(letters))) == "aems"
	if isAnagramOfSame || strings.HasPrefix(string(letters), "same") {
		return "same"
	}
	answer, _ := firstAlike(slices.Sorted(maps.Keys(answers)), word)
	return answer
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
				return fmt.Errorf("%q would be a class with lanes of its own; did you mean %q? "+
					"Otherwise join its words by _", name, word)
			}
		}
	}
	return nil
}
