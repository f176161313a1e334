// Package span spells out the lists and ranges of a sweep's flags.
package span

import (
	"errors"
	"fmt"
	"math/big"
	"regexp"
	"strings"
)

// most is the limit on the values of one range.
const most = 10_000

const decimals = 12

var plain = regexp.MustCompile(`^(\d{1,20}\.?\d{0,12}|\.\d{1,12})$`)

// List cuts text at its commas.
func List(text string) ([]string, error) {
	items := strings.Split(text, ",")
	for i := range items {
		items[i] = strings.TrimSpace(items[i])
		if items[i] == "" {
			return nil, errors.New("the list has an empty item")
		}
	}
	return items, nil
}

// Numbers is List, with each range spelt out: FROM:TO:STEP adds the step,
// FROM:TO:xK multiplies by K, and FROM:TO adds the usual step. TO is included
// if it is reached, and ".." may stand for the first colon. The arithmetic is
// exact, so 0.1:0.3:0.1 ends at 0.3.
func Numbers(text, usualStep string) (numbers []string, err error) {
	items, err := List(text)
	if err != nil {
		return nil, err
	}
	for _, item := range items {
		parts := strings.Split(strings.Replace(item, "..", ":", 1), ":")
		if len(parts) == 2 {
			parts = append(parts, usualStep)
		}
		if len(parts) > 1 {
			if parts, err = spell(parts); err != nil {
				return nil, fmt.Errorf("the range %.60s %w", item, err)
			}
		}
		numbers = append(numbers, parts...)
	}
	return numbers, nil
}

func spell(parts []string) (numbers []string, err error) {
	last := strings.TrimSpace(parts[len(parts)-1])
	parts[len(parts)-1] = strings.TrimLeft(last, "xX*")
	multiply := parts[len(parts)-1] != last
	var values []*big.Rat
	for _, part := range parts {
		part = strings.TrimSpace(part)
		if len(parts) != 3 || !plain.MatchString(part) {
			return nil, errors.New("is not of the form FROM:TO, FROM:TO:STEP or FROM:TO:xFACTOR")
		}
		value, _ := new(big.Rat).SetString("0" + part + map[bool]string{false: ".0"}[strings.Contains(part, ".")])
		values = append(values, value)
	}
	at := values[0]
	to := values[1]
	step := values[2]
	advance := (*big.Rat).Add
	if multiply {
		advance = (*big.Rat).Mul
	}
	switch {
	case at.Cmp(to) > 0:
		return nil, errors.New("ends before it starts; the order is FROM:TO:STEP")
	case advance(new(big.Rat), at, step).Cmp(at) <= 0:
		return nil, errors.New("never rises")
	case at.Cmp(to) < 0 && advance(new(big.Rat), at, step).Cmp(to) > 0:
		return nil, errors.New("passes its end at the first step; the order is FROM:TO:STEP")
	}
	for ; at.Cmp(to) <= 0; advance(at, at, step) {
		if len(numbers) == most {
			return nil, fmt.Errorf("has more than the limit of %d values", most)
		}
		text := at.FloatString(decimals)
		at.SetString(text) // keeps the fractions of a long product short
		numbers = append(numbers, strings.TrimSuffix(strings.TrimRight(text, "0"), "."))
	}
	return numbers, nil
}
