package databind

import (
	"encoding/json"

	"github.com/rdelay/rdelay/compat/internal/proof"
)

// proofTree reads a payload for package proof. Unlike plain, it keeps where the class
// names are, and how the numbers are spelled.
func (s Syntax) proofTree(payload []byte) (any, error) {
	d, err := s.open(payload)
	if err != nil {
		return nil, err
	}
	return d.proofTree(d.root), nil
}

func (d *document) proofTree(n Node) any {
	if class, body, wrapped := d.unwrap(n); wrapped && classLike.MatchString(class) {
		return proof.Classed{Class: class, Wrapped: true, Value: d.proofBody(body)}
	}
	if class, body, named := d.cutClassProperty(n); named {
		return proof.Classed{Class: class, Value: d.proofBody(body)}
	}
	return d.proofBody(n)
}

func (d *document) proofBody(n Node) any {
	if n.isNumber() {
		return json.Number(n.text())
	}
	return d.shapeless(n, d.proofTree)
}
