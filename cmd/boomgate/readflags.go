package main

import (
	"github.com/spf13/cobra"

	"github.com/boomgate/boomgate"
)

// readFlags adds the flags that say how files are read.
func readFlags(cmd *cobra.Command, opt *boomgate.ReadOptions) {}
