package floogen

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/big"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/boomgate/boomgate/internal/suggest"
	"github.com/boomgate/boomgate/internal/textio"
)

// This file gives typed access to the YAML. A document keeps its first fault, and gives zero values from then on,
// so that a reader of many keys asks for the fault once.

// document is a YAML file while it is read.
type document struct {
	name   string
	fault  error
	visits int
	params params
}

// value is a node of the document, with aliases followed and parameters put in. A key that is left out has no node.
type value struct {
	doc  *document
	key  string // under which it stands
	line int
	node *yaml.Node
}

// parseYAML gives the root of the file's one document.
func parseYAML(name string, text []byte) (value, error) {
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	var root, second yaml.Node
	if err := decoder.Decode(&root); err != nil {
		return value{}, syntaxError(name, err)
	}
	err := decoder.Decode(&second)
	if err == nil {
		return value{}, textio.Errorf(name, second.Line, "a second YAML document; floogen reads one")
	}
	if !errors.Is(err, io.EOF) {
		return value{}, syntaxError(name, err)
	}

	doc := &document{name: name}
	return doc.valueOf("the configuration", root.Content[0]), nil
}

func syntaxError(name string, err error) error {
	if fault, ok := errors.AsType[*yaml.LoadError](err); ok {
		return textio.Errorf(name, fault.Mark.Line, "not valid YAML: %s", fault.Message)
	}
	return textio.Errorf(name, 0, "not valid YAML: %w", err)
}

// rawValueOf leaves references to parameters as they are.
func (d *document) rawValueOf(key string, node *yaml.Node) value {
	v := value{doc: d, key: key, line: node.Line, node: node}
	if node.Kind == yaml.AliasNode {
		v.node = node.Alias
	}
	d.visits++
	if d.visits > maxValues {
		v.failf("more than the limit of %d values, with what aliases stand for", maxValues)
	}
	return v
}

func (d *document) valueOf(key string, node *yaml.Node) value {
	return d.rawValueOf(key, node).substituted()
}

func (v value) place() place { return place{file: v.doc.name, line: v.line} }

func (v value) failf(format string, args ...any) {
	if v.doc.fault == nil {
		v.doc.fault = v.place().errorf(format, args...)
	}
}

// isSet is false for a key that is left out or null.
func (v value) isSet() bool {
	return v.doc.fault == nil && v.node != nil && v.node.ShortTag() != "!!null"
}

func (v value) is(kind yaml.Kind) bool { return v.isSet() && v.node.Kind == kind }

// need refuses a value of another kind, which what describes.
func (v value) need(kind yaml.Kind, what string) bool {
	switch {
	case v.node == nil:
		v.failf("the key %s is missing here", v.key)
	case !v.is(kind):
		v.failf("%s must be %s", v.key, what)
	}
	return v.doc.fault == nil
}

func (v value) text() string {
	if !v.need(yaml.ScalarNode, "a word") {
		return ""
	}
	return v.node.Value
}

// choice reads one of some words, in any letter case, and gives its meaning.
func choice[T any](v value, meanings map[string]T, usual string) T {
	word := v.text()
	meaning, isKnown := meanings[strings.ToLower(word)]
	if !isKnown {
		v.failf("%s is %s, not %.40q", v.key, usual, word)
	}
	return meaning
}

// truths has the spellings that floogen takes for a flag.
var truths = map[string]bool{
	"true": true, "yes": true, "on": true, "1": true,
	"false": false, "no": false, "off": false, "0": false,
}

// flag gives the default for a key that is left out. As in floogen, null is false.
func (v value) flag(byDefault bool) bool {
	if v.node == nil {
		return byDefault
	}
	return v.isSet() && choice(v, truths, "true or false")
}

// bigNumber is never nil.
func (v value) bigNumber() *big.Int {
	if !v.need(yaml.ScalarNode, "a whole number") {
		return new(big.Int)
	}
	number, err := parseNumber(v.node.Value)
	if err != nil {
		v.failf("%s: %w", v.key, err)
		return new(big.Int)
	}
	return number
}

func (v value) number(low, high int) int {
	number := v.bigNumber()
	if number.Cmp(big.NewInt(int64(low))) < 0 || number.Cmp(big.NewInt(int64(high))) > 0 {
		v.failf("%s must be from %d to %d, not %v", v.key, low, high, number)
		return low
	}
	return int(number.Int64())
}

func (v value) numberOr(byDefault, low, high int) int {
	if !v.isSet() {
		return byDefault
	}
	return v.number(low, high)
}

// maxBits bounds every number. Addresses have 64.
const maxBits = 128

var leadingZero = textio.LazyRegexp(`^[-+]?0[0_]*[1-9]`)

func parseNumber(text string) (*big.Int, error) {
	const longest = 2 * maxBits // in binary, with an underscore after each digit
	if len(text) > longest {
		return nil, errTooLarge
	}
	if leadingZero().MatchString(text) {
		return nil, fmt.Errorf("%.40q is octal in one version of YAML and decimal in another; drop its leading 0", text)
	}
	number, ok := new(big.Int).SetString(strings.ReplaceAll(text, "_", ""), 0)
	if !ok {
		return nil, fmt.Errorf("%.40q is not a whole number", text)
	}
	return number, nil
}

var errTooLarge = fmt.Errorf("a number has more than the limit of %d bits", maxBits)

func (v value) list() []value {
	if !v.need(yaml.SequenceNode, "a list") {
		return nil
	}
	var items []value
	for _, node := range v.node.Content {
		items = append(items, v.doc.valueOf(v.key, node))
	}
	return items
}

// oneOrMany is list where a lone item may stand for a list of one. It is nil if v is not set.
func (v value) oneOrMany() []value {
	switch {
	case !v.isSet():
		return nil
	case v.is(yaml.SequenceNode):
		return v.list()
	}
	return []value{v}
}

// numbers reads a list of one or more, or a lone number. It is nil if v is not set.
func (v value) numbers(low, high int) []int {
	var all []int
	for _, item := range v.oneOrMany() {
		all = append(all, item.number(low, high))
	}
	if v.isSet() && (all == nil || len(all) > maxLevels) {
		v.failf("%s must have from 1 to %d numbers", v.key, maxLevels)
	}
	return all
}

// mapping is a value with keys.
type mapping struct {
	value
	keys    []value // in the order of the file
	entries map[string]*yaml.Node
}

// mapping refuses any key but those that are known.
func (v value) mapping(known ...string) mapping {
	m := v.anyMapping()
	for _, key := range m.keys {
		name := key.node.Value
		if !slices.Contains(known, name) {
			key.failf("unknown key %.40q in %s%s", name, v.key, suggest.Hint(name, known))
		}
	}
	return m
}

func (v value) anyMapping() mapping {
	m := mapping{value: v, entries: map[string]*yaml.Node{}}
	m.addEntries(v, 0)
	return m
}

// maxMergeDepth also stops a mapping that merges itself.
const maxMergeDepth = 32

// addEntries adds those of from that m lacks, and then those of the mappings that from merges with "<<".
func (m *mapping) addEntries(from value, depth int) {
	if depth > maxMergeDepth {
		from.failf("mappings are merged more than %d deep", maxMergeDepth)
	}
	if !from.need(yaml.MappingNode, "a mapping of keys to values") {
		return
	}

	var merged []value
	seen := map[string]bool{}
	for entry := range slices.Chunk(from.node.Content, 2) {
		key := m.doc.rawValueOf("a key", entry[0])
		name := key.text()
		if seen[name] {
			key.failf("the key %.40q stands twice", name)
		}
		seen[name] = true

		if name == "<<" {
			merged = m.doc.valueOf(name, entry[1]).oneOrMany()
		} else if m.entries[name] == nil {
			m.keys = append(m.keys, key)
			m.entries[name] = entry[1]
		}
	}
	for _, other := range merged {
		m.addEntries(other, depth+1)
	}
}

func (m mapping) get(key string) value {
	node := m.entries[key]
	if node == nil {
		return value{doc: m.doc, key: key, line: m.line}
	}
	return m.doc.valueOf(key, node)
}
