package javaclass

import "github.com/rdelay/rdelay/compat"

// View is one of the three ways in which codecs see a class.
type View int

// The views.
const (
	Kryo    View = iota
	Jackson      // also MessagePack's
	Serial       // that of Marshalling and Java serialization
	Views   = iota
)

// ViewOf returns the view of a codec for objects.
func ViewOf(format compat.Format) View {
	switch format {
	case compat.FormatKryo:
		return Kryo
	case compat.FormatJackson, compat.FormatMsgPack:
		return Jackson
	default:
		return Serial
	}
}

// Obstacles returns why a view's codecs cannot carry the class, with what it inherits.
func (c *Class) Obstacles(view View) (obstacles []string) {
	for level := range c.Chain() {
		obstacle := [Views]func() string{Kryo: level.KryoObstacle, Jackson: c.JacksonObstacle, Serial: level.SerialObstacle}[view]()
		if obstacle != "" {
			obstacles = append(obstacles, obstacle)
		}
	}
	return obstacles
}
