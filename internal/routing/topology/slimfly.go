package topology

import "fmt"

// field is the finite field of q = prime^k elements. An element's digits, to
// the base prime, are the coefficients of a polynomial.
type field struct {
	q, prime int
	powers   []int // of a primitive element, from the 0th
	log      []int
}

// combine is x + times×y.
func (f *field) combine(x, times, y int) (sum int) {
	for place := 1; place < f.q; place *= f.prime {
		sum += (x/place + times*(y/place%f.prime)) % f.prime * place
	}
	return sum
}

func (f *field) multiply(x, y int) int {
	if x == 0 || y == 0 {
		return 0
	}
	return f.powers[(f.log[x]+f.log[y])%(f.q-1)]
}

// newField tries each value for X^k until the powers of X reach every element but 0.
// It is nil unless q is a prime power above 2.
func newField(q int) *field {
	if q < 3 {
		return nil
	}
	f := &field{q: q, prime: 2, log: make([]int, q)}
	for q%f.prime != 0 {
		f.prime++
	}
	for rest := q; rest > 1; rest /= f.prime {
		if rest%f.prime != 0 {
			return nil
		}
	}
	for top := 1; top < q; top++ {
		f.powers = f.powers[:0]
		x := 1
		for len(f.powers) == 0 || x != 1 && len(f.powers) < q {
			f.log[x] = len(f.powers)
			f.powers = append(f.powers, x)
			x = f.combine(x*f.prime%q, x*f.prime/q, top)
		}
		if len(f.powers) == q-1 {
			return f
		}
	}
	return nil
}

// differences gives the two sets of the McKay–Miller–Širáň graph: within a
// column of each half, routers are joined if their difference is in its set.
func (f *field) differences() (sets [2][]bool) {
	sets = [2][]bool{make([]bool, f.q), make([]bool, f.q)}
	w := (f.q + 1) / 4
	for e := range f.q - 1 {
		inFirst := e%2 == 0
		if f.q%4 == 3 && e >= 2*w-1 {
			inFirst = !inFirst
		}
		if inFirst {
			sets[0][f.powers[e]] = true
			sets[1][f.powers[(e+1)%(f.q-1)]] = true
		}
	}
	return sets
}

func slimFly(b *builder, p []int) error {
	q := p[0]
	if err := b.reserve(2*q*q, 2*q*q, q*q*(3*q+1)/2); err != nil {
		return err
	}
	f := newField(q)
	if f == nil {
		return fmt.Errorf("%d is not a prime power above 2, such as 5, 7, 8 or 9", q)
	}
	sets := f.differences()
	for r := range 2 * q * q {
		half := r / (q * q)
		x := r / q % q
		y := r % q
		b.addRouter(true, "sw-%d-%d-%d", half, x, y)
		for other := range y {
			if sets[half][f.combine(y, f.prime-1, other)] {
				b.join(r-y+other, r)
			}
		}
		// In the second half a router is a line, joined to its points in the first.
		for column := range half * q {
			b.join(column*q+f.combine(y, 1, f.multiply(x, column)), r)
		}
	}
	return nil
}
