package anneal

// reweigh sets the prices for a pass, and returns its temperature. A run first
// cools while it levels all pairs, and then presses only those below the target.
// The constants in this file were tuned on whole meshes of 8 to 256 routers.
func (c *chain) reweigh(pass, passes int, target int32) int32 {
	levelling := passes * 2 / 3
	if c.n <= smallMesh {
		levelling = passes / 10
	}

	var temperature int32
	if pass < levelling && c.style != refine {
		temperature = c.levelAll(pass, levelling, passes)
	} else {
		temperature = c.pressWeakest(target)
	}

	if c.nodes != nil {
		c.nodes.update()
	}
	c.favourUnserved()
	c.writeWeights()
	return temperature
}

// levelAll is the first phase, which takes levelling of the run's passes. A longer run starts hotter.
func (c *chain) levelAll(pass, levelling, passes int) (temperature int32) {
	left := int64(unit * (levelling - pass) / levelling) // falls from unit to 0
	if pass > 0 {
		share := min(max(16*unit/passes, unit/10), unit/2)
		c.evenOut(int32(share))
	}
	c.setMeanPull(unit*7/10 + int32(left))

	const coldest = unit * 3 / 10
	heat := min(2*unit, unit/2+int64(passes)*unit/64)
	return coldest + int32(heat*left*left/unit/unit)
}

// pressWeakest is the second phase, at a low and constant temperature.
func (c *chain) pressWeakest(target int32) (temperature int32) {
	rise := int32(unit / 4)
	fade := int32(unit / 128)
	temperature = unit / 10
	if c.n <= smallMesh {
		rise = unit / 8
		fade = unit / 16
		temperature = unit * 16 / 100
	}

	c.focusOn(target, rise, fade)
	c.setMeanPull(unit * 6 / 10)
	c.pairs.level = min(c.pairs.level, target*unit)
	return temperature
}

// setTemperature fills c.noise with fresh draws, scaled to the temperature.
func (c *chain) setTemperature(temperature int32) {
	draws := gumbel()
	first := c.rng.IntN(noiseDraws)
	for i := range c.noise {
		c.noise[i] = int64(draws[(first+i)%noiseDraws]) * int64(temperature) >> noiseBits
	}
}
