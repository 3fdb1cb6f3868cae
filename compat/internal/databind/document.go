package databind

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"slices"

	"github.com/rdelay/rdelay/compat/internal/schema"
)

// Lexer reads the token that starts text. For an Array or an Object that is only
// its header, and Int is the number of its items, or -1 if an End follows them.
// Unless asked to build, it allocates nothing and may leave the value out.
type Lexer func(text string, build bool) (token Node, rest string, err error)

// document is a payload that is read in place: a tree of it would be hundreds of
// times its size. Getting past an array or an object means scanning it, so those
// that are costly to scan are indexed. The time so stays linear at any depth.
type document struct {
	lex   Lexer
	root  Node
	index []extent // by start
}

// extent places an array or an object, by the number of bytes that remain.
type extent struct{ start, end, items int }

// indexedCost is the least cost, in tokens, of what gets an extent.
const indexedCost = 32

// open checks a whole payload.
func open(text string, lex Lexer) (*document, error) {
	d := &document{lex: lex}
	_, _, err := lex(text, false)
	if err != nil {
		return nil, err
	}
	var rest string
	if d.root, rest, _ = lex(text, true); d.root.isContainer() {
		if d.root.Int, rest, _, err = d.check(d.root, 1); err != nil {
			return nil, err
		}
	}
	if rest != "" {
		return nil, fmt.Errorf("%d bytes follow the value", len(rest))
	}
	slices.SortFunc(d.index, func(a, b extent) int { return cmp.Compare(a.start, b.start) })
	return d, nil
}

// check scans the items after a header for the first time, and indexes them. It
// returns what another scan will cost.
func (d *document) check(header Node, depth int) (items int64, rest string, cost int, err error) {
	if depth > MaxNodeDepth {
		return 0, "", 0, schema.ErrTooDeep
	}
	for rest = header.Text; items != header.Int; items++ {
		item, after, err := d.lex(rest, false)
		cost, rest = cost+1+(len(rest)-len(after))/16, after
		switch {
		case err != nil:
			return 0, "", 0, err
		case item.Kind == End:
			return items, rest, cost, nil
		case header.Kind == Object && items%2 == 0 && item.Kind != String:
			return 0, "", 0, errors.New("a map has a key that is not a string")
		case !item.isContainer():
			continue
		}
		count, after, inside, err := d.check(item, depth+1)
		if err != nil {
			return 0, "", 0, err
		}
		if rest = after; inside < indexedCost {
			cost += inside
		} else {
			d.index = append(d.index, extent{len(item.Text), len(rest), int(count)})
		}
	}
	return items, rest, cost, nil
}

// next reads the value that starts text, which check has seen.
func (d *document) next(text string, build bool) (n Node, rest string) {
	if n, rest, _ = d.lex(text, build); !n.isContainer() || n.Int == 0 {
		return n, rest
	}
	if i, ok := slices.BinarySearchFunc(d.index, len(rest), func(e extent, start int) int { return cmp.Compare(e.start, start) }); ok {
		n.Int = int64(d.index[i].items)
		return n, rest[len(rest)-d.index[i].end:]
	}
	for items := int64(0); items != n.Int; items++ {
		var item Node
		if item, rest = d.next(rest, false); item.Kind == End {
			n.Int = items
			break
		}
	}
	return n, rest
}

// cursor goes through the items of an Array or the properties of an Object.
type cursor struct {
	doc        *document
	rest       string
	untilClass int32 // properties up to and including the one to pass over
}

func (d *document) items(n Node) cursor { return cursor{d, n.Text, n.class} }

func (c *cursor) next() (n Node) {
	n, c.rest = c.doc.next(c.rest, true)
	return n
}

func (c *cursor) skip() { _, c.rest = c.doc.next(c.rest, false) }

// name reads the name of the next property. Its value is next.
func (c *cursor) name() Node {
	if c.untilClass--; c.untilClass == 0 {
		c.skip()
		c.skip()
	}
	return c.next()
}

// properties returns how many an Object has, without the one that named its class.
func (n Node) properties() int { return int(n.Int/2) - int(min(n.class, 1)) }

func (n Node) isContainer() bool { return n.Kind == Array || n.Kind == Object }

// all yields the items of an Array.
func (d *document) all(n Node) iter.Seq2[int, Node] {
	return func(yield func(int, Node) bool) {
		items := d.items(n)
		for i := 0; i < int(n.Int) && yield(i, items.next()); {
			i++
		}
	}
}

// tree builds a value as the encoder would.
func (d *document) tree(n Node) Node {
	if !n.isContainer() {
		return n
	}
	tree := Node{Kind: n.Kind, Items: make([]Node, n.Int)}
	for i, item := range d.all(n) {
		tree.Items[i] = d.tree(item)
	}
	return tree
}
