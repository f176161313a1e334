package main

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/term"
)

const (
	redrawEvery = 100 * time.Millisecond
	barWidth    = 24
)

// progress is a line that shows how far some work is. It is safe for concurrent use.
type progress struct {
	total int64
	done  atomic.Int64
	what  atomic.Pointer[string]
	stop  func() error
}

// newProgress makes a bar on standard error that shows only on a terminal. A
// total of −1 makes a spinner. Call its Finish when the work ends.
func newProgress(total int64, what string) *progress {
	p := &progress{total: total, stop: func() error { return nil }}
	p.Describe(what)
	if isTerminal(os.Stderr) {
		columns, _, err := term.GetSize(int(os.Stderr.Fd()))
		if err != nil || columns < 1 {
			columns = 80
		}
		p.showOn(os.Stderr, columns)
	}
	return p
}

// Set says how much is done.
func (p *progress) Set(n int64) { p.done.Store(n) }

func (p *progress) Describe(what string) { p.what.Store(&what) }

// Finish clears the line, and may be called again.
func (p *progress) Finish() error { return p.stop() }

func (p *progress) showOn(terminal io.Writer, columns int) {
	quit := make(chan struct{})
	cleared := make(chan error)
	p.stop = sync.OnceValue(func() error {
		close(quit)
		return <-cleared
	})
	go func() {
		ticker := time.NewTicker(redrawEvery)
		began := time.Now()
		widest := 0
		defer ticker.Stop()
		for {
			select {
			case <-quit:
				_, err := fmt.Fprintf(terminal, "\r%*s\r", widest, "")
				cleared <- err
				return
			case <-ticker.C:
				// A line that wraps could not be drawn over.
				line := p.line(time.Since(began))
				widest = min(max(widest, len(line)), columns-1)
				fmt.Fprintf(terminal, "\r%-*.*s", widest, widest, line)
			}
		}
	}()
}

func (p *progress) line(elapsed time.Duration) string {
	what := strings.TrimSpace(*p.what.Load())
	spent := elapsed.Truncate(time.Second)
	if p.total <= 0 {
		return fmt.Sprintf("%s %c %v", what, `|/-\`[elapsed/redrawEvery%4], spent)
	}
	share := min(max(float64(p.done.Load())/float64(p.total), 0), 1)
	line := fmt.Sprintf("%s %3d%% [%-*s] %v", what, int(100*share), barWidth, strings.Repeat("#", int(barWidth*share)), spent)
	if share >= 0.01 && share < 1 {
		line += fmt.Sprintf(", about %v left", time.Duration(float64(elapsed)*(1-share)/share).Round(time.Second))
	}
	return line
}
