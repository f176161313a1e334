package topology

// fatTree joins every leaf to every spine.
func fatTree(b *builder, parameters []int) error {
	leaves, spines := parameters[0], parameters[1]
	if err := b.checkSize(size{routers: leaves + spines, withHosts: leaves, cables: leaves * spines}); err != nil {
		return err
	}

	for leaf := range leaves {
		b.addLeaf("leaf-%d", leaf)
	}
	for spine := range spines {
		b.addRouter("spine-%d", spine)
		for leaf := range leaves {
			b.join(leaf, leaves+spine)
		}
	}
	return nil
}

// fatTree3 has pods of k leaves and k middle routers. Each of its k² cores joins one middle router of every pod.
func fatTree3(b *builder, parameters []int) error {
	pods, k := parameters[0], parameters[1]
	leaves := pods * k
	cores := k * k
	if err := b.checkSize(size{routers: 2*leaves + cores, withHosts: leaves, cables: 2 * leaves * k}); err != nil {
		return err
	}

	addPods(b, pods, k, "mid")
	for core := range cores {
		b.addRouter("spine-%d", core)
		for pod := range pods {
			middle := leaves + pod*k + core/k
			b.join(middle, 2*leaves+core)
		}
	}
	return nil
}

// addPods adds the k leaves of each pod, then as many upper routers, and joins the two levels within each pod.
func addPods(b *builder, pods, k int, upperName string) {
	leaves := pods * k
	for r := range leaves {
		b.addLeaf("leaf-%d-%d", r/k, r%k)
	}
	for r := range leaves {
		b.addRouter("%s-%d-%d", upperName, r/k, r%k)
	}

	for leaf := range leaves {
		pod := leaf / k
		for i := range k {
			b.join(leaf, leaves+pod*k+i)
		}
	}
}
