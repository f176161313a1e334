//go:build !linux

package memcap

func addressesLeft() int64 { return 0 }
