package testenv

import (
	"fmt"
	"strings"
)

// GOAL spells out a GOAL trace from blocks that have | between ranks and ; between lines.
func GOAL(blocks string) string {
	ranks := strings.Split(blocks, "|")
	text := fmt.Sprintf("num_ranks %d\n", len(ranks))
	for rank, block := range ranks {
		text += fmt.Sprintf("rank %d {\n%s\n}\n", rank, strings.ReplaceAll(block, ";", "\n"))
	}
	return text
}
