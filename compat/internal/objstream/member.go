package objstream

// member is a field of an object, or the custom data of one of its classes.
type member struct {
	owner *class
	field // zero for custom data
	value
}

// eachMember visits the members of the object of class c whose body is at pos,
// and returns the body's end. With a nil visit, it only finds the end.
func (r *reader) eachMember(c *class, pos int, visit func(member)) int {
	if c.super != nil && c.kind != externalizableClass {
		pos = r.eachMember(c.super, pos, visit)
	}
	for _, f := range c.fields {
		m := member{owner: c, field: f}
		if f.code == objectCode {
			m.value = r.value(pos)
		} else {
			m.value = r.primitive(f.code, pos)
		}
		if r.err != nil {
			return pos
		}
		if visit != nil {
			visit(m)
		}
		pos = m.next
	}
	if c.kind != writeObjectClass && c.kind != externalizableClass {
		return pos
	}
	end := pos
	for item := r.item(end); !item.last; item = r.item(end) {
		end = item.next
	}
	if r.err == nil && visit != nil {
		visit(member{owner: c, value: value{form: customForm, body: pos, end: end}})
	}
	return end + 1
}

// item is a piece of custom data: a block of bytes, an object, or the end mark.
type item struct {
	block         string
	isBlock, last bool
	next          int
}

func (r *reader) item(pos int) item {
	r.pos = pos
	tag := r.byte()
	size, last := serialBlockSize(tag)
	if r.format == River {
		size, last = riverBlockSize(tag)
	}
	switch {
	case last || r.err != nil:
		return item{last: true}
	case size > 0:
		block := r.take(r.length(r.uint(size), 1))
		return item{block: block, isBlock: true, next: r.pos}
	default:
		return item{next: r.value(pos).next}
	}
}

// lookUp returns the named field that the class owner declares in an object, or
// with no name its custom data. It fails if there is none with the given code.
func (r *reader) lookUp(v value, owner *class, want field) (found value) {
	ok := false
	r.eachMember(v.class, v.body, func(m member) {
		if m.owner == owner && m.field == want {
			found, ok = m.value, true
		}
	})
	switch {
	case ok:
	case want.name == "":
		r.failf("the payload's %s lacks its custom data", owner.name)
	default:
		r.failf("the payload's %s lacks its field %s", owner.name, want.name)
	}
	return found
}

// block returns the first block of an object's custom data.
func (r *reader) block(v value, owner *class) input {
	custom := r.lookUp(v, owner, field{})
	return input{data: r.item(custom.body).block, err: r.err}
}
