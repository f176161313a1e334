/-! # The most that a bundle may have of each thing, as in the Go program -/

namespace Boomgate.Bundle.Limit

def bytes := 2 ^ 30
def number := 2 ^ 32 - 1
def meshRouters := 2048
def routers := 2 ^ 16
def channels := 2 ^ 22
def terminals := 2 ^ 17
def lanes := 64
/-- The highest number of a port. -/
def port := 2 ^ 16 - 2
/-- Of all routers together, each counted up to its highest. -/
def ports := 2 ^ 24
/-- Of a buffer or a packet in a plan. -/
def flits := 2 ^ 16 - 1
def reservations := 2 ^ 24

end Boomgate.Bundle.Limit
