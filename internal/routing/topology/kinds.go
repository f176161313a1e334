package topology

// Kind is a family of topologies.
type Kind struct {
	Name       string
	Parameters string // as the help shows them
	Meaning    string

	arity int // how many parameters it takes
	build func(b *builder, parameters []int) error
}

// anyNumber is the arity of a kind that takes one length for each dimension.
const anyNumber = 0

// Kinds lists the families that Build knows.
func Kinds() []Kind {
	return []Kind{
		{
			Name:       "fullmesh",
			Parameters: "N",
			Meaning:    "every two routers joined",
			arity:      1,
			build:      hyperX,
		},
		{
			Name:       "hyperx",
			Parameters: "AxB…",
			Meaning:    "a full mesh along each dimension",
			arity:      anyNumber,
			build:      hyperX,
		},
		{
			Name:       "flatfly",
			Parameters: "K,N",
			Meaning:    "the K-ary N-flat flattened butterfly: N−1 dimensions of K",
			arity:      2,
			build:      flattenedButterfly,
		},
		{
			Name:       "dragonfly",
			Parameters: "A,H",
			Meaning:    "A×H+1 full meshes of A routers, each with H global cables",
			arity:      2,
			build:      dragonfly,
		},
		{
			Name:       "megafly",
			Parameters: "A,H",
			Meaning:    "A×H+1 groups of A leaves and A spines, each spine with H global cables",
			arity:      2,
			build:      megafly,
		},
		{
			Name:       "slimfly",
			Parameters: "Q",
			Meaning:    "2Q² routers of diameter 2, for a prime power Q above 2",
			arity:      1,
			build:      slimFly,
		},
		{
			Name:       "ring",
			Parameters: "N",
			Meaning:    "a torus of one dimension",
			arity:      1,
			build:      torus,
		},
		{
			Name:       "torus",
			Parameters: "AxB…",
			Meaning:    "a ring along each dimension",
			arity:      anyNumber,
			build:      torus,
		},
		{
			Name:       "mesh",
			Parameters: "AxB…",
			Meaning:    "a line along each dimension",
			arity:      anyNumber,
			build:      mesh,
		},
		{
			Name:       "hypercube",
			Parameters: "D",
			Meaning:    "2^D routers",
			arity:      1,
			build:      hypercube,
		},
		{
			Name:       "fattree",
			Parameters: "LEAVES,SPINES",
			Meaning:    "two levels",
			arity:      2,
			build:      fatTree,
		},
		{
			Name:       "fattree3",
			Parameters: "PODS,K",
			Meaning:    "K leaves and K middle routers in a pod, and K² cores",
			arity:      2,
			build:      fatTree3,
		},
		{
			Name:       "random",
			Parameters: "N,DEGREE",
			Meaning:    "connected, with about DEGREE cables a router",
			arity:      2,
			build:      randomGraph,
		},
	}
}

// otherNames are names from the literature, without punctuation, for some of the Kinds.
var otherNames = map[string]string{
	"flattenedbutterfly": "flatfly",
	"flatbutterfly":      "flatfly",
	"fbfly":              "flatfly",
	"dragonfly+":         "megafly",
}
