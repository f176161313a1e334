package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"
)

// interruptible gives a context that ends at Ctrl-C, at a request to terminate, or when the terminal closes.
func interruptible() context.Context {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// The first interrupt lets the work wind down; a second one ends it at once.
	context.AfterFunc(ctx, stop)
	if signal.Ignored(syscall.SIGHUP) {
		return ctx // as under nohup
	}
	// A closing terminal and its shell each send a hangup, so this one stays caught.
	ctx, _ = signal.NotifyContext(ctx, syscall.SIGHUP)
	return ctx
}
