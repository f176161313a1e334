package netfile

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/boomgate/boomgate/internal/suggest"
	"github.com/boomgate/boomgate/internal/traffic"
)

// This file reads the classes of a flows file. Any new word makes a class with
// lanes of its own, so a slip in one would hide a deadlock.

// answers are the words of the reply column that name no class, and whether each means that there is a reply.
var answers = map[string]bool{
	"no": false, "n": false, "none": false, "false": false, "-": false,
	"same": true, "yes": true, "y": true, "true": true, "x": true,
}

// readClasses reads a row's class and that of its reply.
func (fl *flowFile) readClasses(row *traffic.Row) error {
	name := fl.Plain(flowClass)
	reply := fl.Plain(flowReply)
	for _, column := range []int{flowClass, flowReply} {
		if _, isAnswer := answers[strings.ToLower(fl.Plain(column))]; isAnswer {
			continue
		}
		others := []string{"same", "yes", "true"}
		if column == flowReply {
			others = append(others, name)
		}
		if err := fl.checkWhole(column, slices.Concat(fl.classes, others)); err != nil {
			return err
		}
	}
	if err := fl.checkBlank(name); err != nil {
		return err
	}

	var err error
	row.Class, err = fl.class(name)
	if err != nil {
		return err
	}
	if err := fl.readReply(row, reply); err != nil {
		return err
	}
	return fl.checkClassWords()
}

// checkWhole refuses a file's last word if it may be the start of a known one.
func (fl *flowFile) checkWhole(column int, known []string) error {
	word := strings.ToLower(fl.Plain(column))
	endsFile := fl.Unterminated() && strings.HasSuffix(fl.Text(), fl.Field(column))
	isKnown := slices.ContainsFunc(known, func(whole string) bool { return strings.EqualFold(whole, word) })
	if !endsFile || word == "" || isKnown {
		return nil
	}

	for _, whole := range known {
		if strings.HasPrefix(strings.ToLower(whole), word) {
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

// class is the name of a class as written, which it adds if it is new. It is "" for none.
func (fl *flowFile) class(written string) (string, error) {
	name := strings.TrimSuffix(written, ".0")
	if isBlank(name) {
		return "", nil
	}
	if fl.shared && !slices.Contains(fl.classes, name) {
		fl.classes = append(fl.classes, name)
	}
	return name, addName(&fl.classes, name, "a class with lanes")
}

// addName adds a name to those of the classes, queues or planes, unless it may be a slip for one of them.
func addName(known *[]string, name, meaning string) error {
	if len(*known) > traffic.MaxMessages {
		return fmt.Errorf("more than the limit of %d classes, queues or planes", traffic.MaxMessages)
	}
	if slices.Contains(*known, name) {
		return nil
	}
	if like, ok := suggest.FirstAlike(*known, name); ok {
		return fmt.Errorf("%.40q would be %s of its own, and may be a slip for %.40q; "+
			"spell it in one way, or let the two names differ by more", name, meaning, like)
	}
	*known = append(*known, name)
	return nil
}

// readReply reads whether a flow gets an answer, and on which class.
func (fl *flowFile) readReply(row *traffic.Row, text string) error {
	if text == "" {
		return nil
	}
	word := strings.ToLower(text)
	if yes, isAnswer := answers[word]; isAnswer {
		if !slices.Contains(fl.answers, word) {
			fl.answers = append(fl.answers, word)
		}
		row.HasReply = yes
		row.Reply = row.Class
		return nil
	}
	// Read as a class, a 1 or a tick that means "yes" would prove a design on lanes that it does not have.
	if !strings.ContainsFunc(text, unicode.IsLetter) || word == "t" || word == "f" {
		return fmt.Errorf("reply %q could be a class or a yes or no; write same, no, or a class with a name", text)
	}
	if answer := answerLike(text); answer != "" {
		return fmt.Errorf("reply %q would be a class with lanes of its own; did you mean %q?", text, answer)
	}

	var err error
	row.HasReply = true
	row.Reply, err = fl.class(text)
	return err
}

// answerLike is the answer that a word may be a slip for, or "".
func answerLike(word string) string {
	letters := suggest.Essence(word)
	isAnagramOfSame := string(slices.Sorted(slices.Values(letters))) == "aems"
	if isAnagramOfSame || strings.HasPrefix(string(letters), "same") {
		return "same"
	}
	answer, _ := suggest.FirstAlike(slices.Sorted(maps.Keys(answers)), word)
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
