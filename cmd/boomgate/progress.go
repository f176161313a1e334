package main

import (
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
)

// newProgress makes a bar on standard error that shows only on a terminal. A
// total of −1 makes a spinner. Call its Finish when the work ends.
func newProgress(total int64, what string) *progressbar.ProgressBar {
	return progressbar.NewOptions64(total, progressbar.OptionSetDescription(what), progressbar.OptionSetWriter(os.Stderr),
		progressbar.OptionSetVisibility(isTerminal(os.Stderr)), progressbar.OptionClearOnFinish(),
		progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionSetWidth(24))
}
