package testenv

import "context"

// Countdown is a context that ends once it has been asked so many times whether it has.
type Countdown struct {
	context.Context
	Left int
}

// Err counts down, and so Left is negative once some caller has been told to stop.
func (c *Countdown) Err() error {
	c.Left--
	if c.Left < 0 {
		return context.Canceled
	}
	return nil
}
