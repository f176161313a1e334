package main

import (
	"bufio"
	"io"
	"strings"
	"testing"
	"time"
)

func TestProgressLine(t *testing.T) {
	bar := &progress{total: 8}
	bar.describe("simulating")
	bar.set(2)
	const want = "simulating  25% [######                  ] 10s, about 30s left"
	if got := bar.line(10 * time.Second); got != want {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func TestProgressFitsTheTerminalAndClearsItself(t *testing.T) {
	screen, terminal := io.Pipe()
	spinner := &progress{total: -1}
	spinner.describe("searching")
	spinner.showOn(terminal, 7)
	reader := bufio.NewReader(screen)
	if first, err := reader.Peek(7); err != nil || string(first) != "\rsearch" {
		t.Fatalf("drew %q, %v", first, err)
	}
	go func() {
		spinner.finish()
		spinner.finish()
		terminal.Close()
	}()
	if all, _ := io.ReadAll(reader); !strings.HasSuffix(string(all), "\rsearch\r      \r") {
		t.Errorf("drew %q", all)
	}
}
