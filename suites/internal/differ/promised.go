package differ

import (
	"slices"
	"strings"

	"github.com/respgauge/respgauge/internal/resp"
)

// promised reduces a reply to what Redis promises of it.
func promised(c call, v resp.Value) resp.Value {
	switch {
	case c.chooses() && v.Kind == resp.Int && !c.is("xtrim"):
		return v
	case c.is("vsim") && (c.has("EF") || c.has("FILTER-EF")):
		return resp.Value{Kind: v.Kind} // With little effort a search may miss any element.
	case c.is("vsim") && !c.has("COUNT") && !c.has("WITHSCORES") && !c.has("WITHATTRIBS") && len(v.Items) < 10:
		return sorted(v, 1) // Elements can be equally near.
	case c.chooses() && c.is("sort", "sort_ro"), c.is("vsim"):
		// Which of the values that GET fetches are missing is a part of the choice, and so are the attributes of a tie.
		return resp.Value{Kind: v.Kind, Items: make([]resp.Value, len(v.Items))}
	case c.chooses():
		return shape(v)
	case c.is("smembers", "sinter", "sunion", "sdiff", "hkeys", "hvals"):
		return sorted(v, 1)
	case c.is("hgetall"):
		return sorted(v, 2)
	case c.is("sscan"), c.is("hscan", "zscan") && (c.has("NOVALUES") || c.has("NOSCORES")):
		return mapItems(v, func(_ int, item resp.Value) resp.Value { return sorted(item, 1) })
	case c.is("hscan", "zscan"):
		return mapItems(v, func(_ int, item resp.Value) resp.Value { return sorted(item, 2) })
	case c.isGeoSearch():
		return places(c, v)
	case c.is("xpending") && len(c.words) > 3, c.is("xreadgroup") && c.has("CLAIM"):
		return withoutIdleTimes(v)
	case c.is("xinfo|stream", "xinfo|consumers"):
		return withoutInternals(v)
	default:
		return v
	}
}

func mapItems(v resp.Value, change func(at int, item resp.Value) resp.Value) resp.Value {
	v.Items = slices.Clone(v.Items)
	for at, item := range v.Items {
		v.Items[at] = change(at, item)
	}
	return v
}

// shape keeps the types and the number of elements.
func shape(v resp.Value) resp.Value {
	return mapItems(resp.Value{Kind: v.Kind, Items: v.Items}, func(_ int, item resp.Value) resp.Value { return shape(item) })
}

// outline keeps the types of a reply and of its own elements.
func outline(v resp.Value) resp.Value {
	return mapItems(resp.Value{Kind: v.Kind, Items: v.Items}, func(_ int, item resp.Value) resp.Value { return resp.Value{Kind: item.Kind} })
}

func isWholeScan(c call, v resp.Value) bool {
	return len(c.words) > 2 && c.words[2] == "0" && len(v.Items) == 2 && v.Items[0].Text == "0"
}

// sorted orders groups of elements by their first text.
func sorted(v resp.Value, width int) resp.Value {
	first := func(group []resp.Value) string {
		if len(group[0].Items) > 0 {
			return group[0].Items[0].Text
		}
		return group[0].Text
	}
	groups := slices.SortedFunc(slices.Chunk(v.Items, width), func(a, b []resp.Value) int { return strings.Compare(first(a), first(b)) })
	v.Items = slices.Concat(groups...)
	return v
}

// places orders a search's result by name, since places can be equally far.
// Where an order was asked for, the distances follow in that order.
func places(c call, v resp.Value) resp.Value {
	ordered := sorted(v, 1)
	if c.has("WITHDIST") && (c.has("ASC") || c.has("DESC")) {
		for _, place := range v.Items {
			ordered.Items = append(ordered.Items, place.Items[min(1, len(place.Items)):min(2, len(place.Items))]...)
		}
	}
	return ordered
}

// withoutIdleTimes clears the third of an entry's four elements.
func withoutIdleTimes(v resp.Value) resp.Value {
	return mapItems(v, func(at int, item resp.Value) resp.Value {
		if len(v.Items) == 4 && at == 2 && item.Kind == resp.Int {
			return shape(item)
		}
		return withoutIdleTimes(item)
	})
}

// withoutInternals clears XINFO's clock readings and its counts of tree nodes.
func withoutInternals(v resp.Value) resp.Value {
	return mapItems(v, func(at int, item resp.Value) resp.Value {
		isInstant := item.Int > 1e12 && item.Int < 4e12
		isInternal := at > 0 && slices.Contains([]string{"idle", "inactive", "radix-tree-keys", "radix-tree-nodes"}, v.Items[at-1].Text)
		if item.Kind == resp.Int && item.Int >= 0 && (isInstant || isInternal) {
			return shape(item)
		}
		return withoutInternals(item)
	})
}
