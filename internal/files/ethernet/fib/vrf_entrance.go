package fib

// Entrance is the [Packet.In] of what comes by any of its interfaces that no rule names.
func (v *VRF) Entrance() string { return v.entrance }
