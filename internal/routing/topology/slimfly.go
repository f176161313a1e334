package topology

import "fmt"

// slimFly is the McKay–Miller–Širáň graph over the finite field of q elements. It has two halves of q columns of
// q routers. Router (x, y) of the first half is a point of the plane, and that of the second is the line with
// slope x and intercept y.
func slimFly(b *builder, parameters []int) error {
	q := parameters[0]
	routers := 2 * q * q
	if err := b.checkSize(size{routers: routers, withHosts: routers, cables: q * q * (3*q + 1) / 2}); err != nil {
		return err
	}
	f := newField(q)
	if f == nil {
		return fmt.Errorf("%d is not a prime power above 2, such as 5, 7, 8 or 9", q)
	}

	generators := f.generatorSets()
	for r := range routers {
		half := r / (q * q)
		x := r / q % q
		y := r % q
		b.addLeaf("sw-%d-%d-%d", half, x, y)

		for other := range y {
			if generators[half][f.subtract(y, other)] {
				b.join(r-y+other, r)
			}
		}
		if half == 0 {
			continue
		}
		// A line is joined to its point in each column.
		for column := range q {
			row := f.add(y, f.multiply(x, column))
			b.join(column*q+row, r)
		}
	}
	return nil
}

// field is the finite field of q = prime^k elements. An element's digits, to
// the base prime, are the coefficients of a polynomial in X.
type field struct {
	q, prime int
	powers   []int // of X, from the 0th; they are all elements but 0
	log      []int // the inverse of powers
}

// newField is nil unless q is a prime power above 2.
func newField(q int) *field {
	if q < 3 {
		return nil
	}
	prime := 2
	for q%prime != 0 {
		prime++
	}
	for rest := q; rest > 1; rest /= prime {
		if rest%prime != 0 {
			return nil
		}
	}

	f := &field{q: q, prime: prime, log: make([]int, q)}
	for xToTheK := 1; xToTheK < q; xToTheK++ {
		f.listPowers(xToTheK)
		if len(f.powers) == q-1 {
			return f
		}
	}
	return nil
}

// listPowers multiplies by X until it is back at 1, with the given value for X^k.
// That value defines a field if the powers reach every element but 0.
func (f *field) listPowers(xToTheK int) {
	f.powers = f.powers[:0]
	power := 1
	for len(f.powers) < f.q {
		f.log[power] = len(f.powers)
		f.powers = append(f.powers, power)

		shifted := power * f.prime
		power = f.addMultiple(shifted%f.q, shifted/f.q, xToTheK)
		if power == 1 {
			return
		}
	}
}

// addMultiple is x + times×y, digit by digit.
func (f *field) addMultiple(x, times, y int) int {
	sum := 0
	for place := 1; place < f.q; place *= f.prime {
		digit := (x/place + times*(y/place%f.prime)) % f.prime
		sum += digit * place
	}
	return sum
}

func (f *field) add(x, y int) int { return f.addMultiple(x, 1, y) }

func (f *field) subtract(x, y int) int { return f.addMultiple(x, f.prime-1, y) }

func (f *field) multiply(x, y int) int {
	if x == 0 || y == 0 {
		return 0
	}
	return f.powers[(f.log[x]+f.log[y])%(f.q-1)]
}

// generatorSets gives a set of elements for each half of the graph.
// Two routers of a column are joined if their difference is in the set of their half.
func (f *field) generatorSets() [2][]bool {
	sets := [2][]bool{make([]bool, f.q), make([]bool, f.q)}
	w := (f.q + 1) / 4
	for exponent := range f.q - 1 {
		// The first set has the even powers. Where q = 4w−1, it changes to the odd ones halfway.
		inFirst := exponent%2 == 0
		if f.q%4 == 3 && exponent >= 2*w-1 {
			inFirst = !inFirst
		}
		if inFirst {
			sets[0][f.powers[exponent]] = true
			sets[1][f.powers[(exponent+1)%(f.q-1)]] = true
		}
	}
	return sets
}
