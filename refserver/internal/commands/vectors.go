package commands

import (
	"hash/crc32"
	"slices"

	"github.com/respgauge/respgauge/internal/packed"
	"github.com/respgauge/respgauge/internal/resp"
	"github.com/respgauge/respgauge/refserver/internal/engine"
	"github.com/respgauge/respgauge/refserver/internal/keyspace"
	"github.com/respgauge/respgauge/refserver/internal/number"
	"github.com/respgauge/respgauge/refserver/internal/value"
	"github.com/respgauge/respgauge/refserver/internal/vectors"
)

// In Redis these are a built-in module's, so they send no keyspace events.
var vectorCommands = engine.Handlers{
	"vadd":        vadd,
	"vrem":        editingVectors(vrem),
	"vsetattr":    editingVectors(vsetattr),
	"vgetattr":    reading(vgetattr),
	"vismember":   reading(vismember),
	"vemb":        vemb,
	"vcard":       reading(cardinality[*vectors.Set]),
	"vdim":        reading(vdim),
	"vinfo":       reading(vinfo),
	"vrandmember": vrandmember,
}

const errBadVector = engine.Error("ERR invalid vector specification")

// parseVector takes "FP32 blob" or "VALUES count component...".
func parseVector(options *engine.Options) ([]float32, error) {
	if options.Valued("FP32", 1) {
		blob := options.Next()
		if len(blob) == 0 || len(blob)%4 != 0 || len(blob) > 4*vectors.MaxDimension {
			return nil, errBadVector
		}
		return vectors.Floats(blob), nil
	}
	if !options.Valued("VALUES", 1) {
		return nil, errBadVector
	}
	count := options.Next()
	dimension, err := intWithin(count, 1, min(len(*options), vectors.MaxDimension), errBadVector)
	components := make([]float32, dimension)
	for i := range components {
		component, isValid := number.ParseFloat(options.Next())
		if !isValid {
			return nil, errBadVector
		}
		components[i] = float32(component)
	}
	return components, err
}

func intWithin(arg []byte, low, high int, otherwise engine.Error) (int, error) {
	n, isValid := resp.ParseInt(arg)
	if !isValid || n < int64(low) || n > int64(high) {
		return 0, otherwise
	}
	return int(n), nil
}

// parseEffort checks an EF, which an exact search has no use for.
func parseEffort(arg []byte) error {
	_, err := intWithin(arg, 1, 1_000_000, "ERR invalid EF")
	return err
}

// vectorAddition is the request of VADD.
type vectorAddition struct {
	name       string
	components []float32
	// reduceTo is zero without REDUCE.
	reduceTo      int
	quantization  vectors.Quantization
	m             int
	attributes    string
	hasAttributes bool
}

func parseVectorAddition(c *engine.Call) (a vectorAddition, err error) {
	a.quantization, a.m = vectors.Int8, vectors.DefaultM
	options := engine.Options(c.Args[1:])
	if options.Valued("REDUCE", 2) {
		a.reduceTo, err = intWithin(options.Next(), 1, vectors.MaxDimension, errBadVector)
	}
	if err == nil {
		a.components, err = parseVector(&options)
	}
	switch {
	case err != nil || a.reduceTo > len(a.components):
		return a, errBadVector
	case !options.More():
		return a, c.ArityError()
	}
	for a.name = string(options.Next()); options.More() && err == nil; {
		switch {
		case options.Flag("CAS"):
		case options.Flag("NOQUANT"):
			a.quantization = vectors.Float32
		case options.Flag("Q8"):
			a.quantization = vectors.Int8
		case options.Flag("BIN"):
			a.quantization = vectors.Binary
		case options.Valued("EF", 1):
			err = parseEffort(options.Next())
		case options.Valued("M", 1):
			a.m, err = intWithin(options.Next(), vectors.LeastM, vectors.MostM, "ERR invalid M")
		case options.Valued("SETATTR", 1):
			a.attributes, a.hasAttributes = string(options.Next()), true
		default:
			err = engine.Errorf("invalid option after element")
		}
	}
	return a, err
}

func (a vectorAddition) newSet(*value.Limits) *vectors.Set {
	if a.reduceTo == 0 {
		return vectors.New(vectors.Shape{Dimension: len(a.components), Quantization: a.quantization}, a.m, nil)
	}
	return vectors.New(vectors.Shape{Dimension: a.reduceTo, Quantization: a.quantization}, a.m,
		vectors.NewProjection(len(a.components), a.reduceTo))
}

// fitTo returns the components as the set keeps them.
func (a vectorAddition) fitTo(set *vectors.Set) ([]float32, error) {
	switch reduces := set.Projection != nil; {
	case a.quantization != set.Quantization:
		return nil, engine.Errorf("asked quantization mismatch with existing vector set")
	case a.m != set.M:
		return nil, engine.Errorf("asked M value mismatch with existing vector set")
	case reduces && a.reduceTo != set.Dimension, !reduces && len(a.components) != set.Dimension:
		return nil, dimensionError(a.components, set)
	case reduces:
		return project(a.components, set)
	case a.reduceTo != 0:
		return nil, engine.Errorf("cannot add projection to existing set without projection")
	}
	return a.components, nil
}

func dimensionError(components []float32, set *vectors.Set) error {
	return engine.Errorf("Vector dimension mismatch - got %d but set has %d", len(components), set.Dimension)
}

func project(components []float32, set *vectors.Set) ([]float32, error) {
	if from := set.Projection.From(); len(components) != from {
		return nil, engine.Errorf("Input dimension mismatch for projection - got %d but projection expects %d", len(components), from)
	}
	return set.Projection.Apply(components), nil
}

func vadd(c *engine.Call) error {
	a, err := parseVectorAddition(c)
	if err == nil {
		// A file holds the weights of a projection as one string.
		err = c.CheckStringLength(4 * int64(a.reduceTo) * int64(len(a.components)))
	}
	if err != nil {
		return err
	}
	set, err := keyspace.EditOrCreate(c.DB, c.Args[0], a.newSet)
	if err == nil {
		a.components, err = a.fitTo(set)
	}
	if err == nil {
		added := set.Put(a.name, set.Quantize(a.components))
		if a.hasAttributes {
			set.Describe(a.name, a.attributes, added || a.attributes != "")
		}
		c.Reply.Bool(added)
	}
	closeVectors(c, err == nil)
	return err
}

// closeVectors signals the key. In Redis that trips a WATCH even if the module has left it as it was.
func closeVectors(c *engine.Call, changed bool) {
	c.DB.Changed(c.Args[0], "")
	if !changed {
		c.CountAs(0)
		c.PropagateNothing()
	}
}

// editingVectors returns a handler that replies whether edit has changed a set that exists.
func editingVectors(edit func(*engine.Call, *vectors.Set) bool) engine.Handler {
	return func(c *engine.Call) error {
		set, err := keyspace.Edit[*vectors.Set](c.DB, c.Args[0])
		changed := set != nil && edit(c, set)
		closeVectors(c, changed)
		c.Reply.Bool(changed)
		return err
	}
}

func vrem(c *engine.Call, set *vectors.Set) bool {
	removed := set.Remove(packed.View(c.Args[1]))
	if set.Len() == 0 {
		c.DB.Remove(c.Args[0])
	}
	return removed
}

// namedElement returns the element that follows the key, or nil.
func namedElement(c *engine.Call, set *vectors.Set) *vectors.Element {
	return set.Find(packed.View(c.Args[1]))
}

func vsetattr(c *engine.Call, set *vectors.Set) bool {
	e := namedElement(c, set)
	if e != nil {
		set.Describe(e.Name, string(c.Args[2]), len(c.Args[2]) > 0)
	}
	return e != nil
}

func replyAttributes(r *engine.Reply, e *vectors.Element) {
	if e != nil && e.HasAttributes {
		r.Text(e.Attributes)
	} else {
		r.Null()
	}
}

func vgetattr(c *engine.Call, set *vectors.Set) error {
	replyAttributes(c.Reply, namedElement(c, set))
	return nil
}

func vismember(c *engine.Call, set *vectors.Set) error {
	c.Reply.Bool(namedElement(c, set) != nil)
	return nil
}

func vemb(c *engine.Call) error {
	if slices.ContainsFunc(c.Args[2:], func(option []byte) bool { return !engine.Is(option, "RAW") }) {
		return engine.Errorf("invalid option")
	}
	set, err := keyspace.Get[*vectors.Set](c.DB, c.Args[0])
	if err != nil {
		return err
	}
	var numbers []float32
	switch e := namedElement(c, set); {
	case e == nil:
		c.Reply.Null()
	case len(c.Args) == 2:
		numbers = set.Components(e.Vector)
		c.Reply.Array(len(numbers))
	default:
		if numbers = []float32{e.Length}; set.Quantization == vectors.Int8 {
			numbers = append(numbers, e.Range)
		}
		c.Reply.Array(2 + len(numbers))
		c.Reply.Status(set.Quantization.String())
		c.Reply.Bulk(e.Data)
	}
	for _, n := range numbers {
		c.Reply.Double(float64(n))
	}
	return nil
}

func vdim(c *engine.Call, set *vectors.Set) error {
	if set == nil {
		return engine.Errorf("key does not exist")
	}
	c.Reply.Count(set.Dimension)
	return nil
}

func vinfo(c *engine.Call, set *vectors.Set) error {
	if set == nil {
		c.Reply.NullArray()
		return nil
	}
	counts := [...]struct {
		name  string
		count int
	}{
		{"hnsw-m", set.M}, {"vector-dim", set.Dimension}, {"projection-input-dim", set.Projection.From()},
		{"size", set.Len()}, {"max-level", set.Level()}, {"attributes-count", set.Described},
		// Redis numbers its sets for the sake of its threads. Here the key tells them apart.
		{"vset-uid", int(crc32.ChecksumIEEE(c.Args[0]))}, {"hnsw-max-node-uid", set.Additions},
	}
	c.Reply.Map(1 + len(counts))
	c.Reply.Status("quant-type")
	c.Reply.Status(set.Quantization.String())
	for _, field := range counts {
		c.Reply.Status(field.name)
		c.Reply.Count(field.count)
	}
	return nil
}

func vrandmember(c *engine.Call) error {
	if len(c.Args) > 2 {
		return c.ArityError()
	}
	s, err := parseSample(c.Args[1:], "")
	switch {
	case err != nil:
		return engine.Errorf("COUNT value is not an integer")
	case s.counted && s.count == 0:
		c.Reply.EmptyArray()
		return nil
	}
	set, err := keyspace.Get[*vectors.Set](c.DB, c.Args[0])
	if err != nil {
		return err
	}
	return replySample(c, s, set, nil)
}
