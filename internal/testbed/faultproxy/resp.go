package faultproxy

import (
	"bufio"
	"bytes"
	"io"
	"strconv"
)

// value is one RESP2 or RESP3 value, with all that it nests.
type value struct {
	raw   []byte
	bulks []string
}

func (v value) isError() bool { return v.raw[0] == '-' || v.raw[0] == '!' }
func (v value) isPush() bool  { return v.raw[0] == '>' }

func readValue(r *bufio.Reader) (value, error) {
	var v value
	for missing := 1; missing > 0; missing-- {
		header, err := r.ReadBytes('\n')
		if err != nil {
			return value{}, err
		}
		v.raw = append(v.raw, header...)
		size, err := strconv.Atoi(string(bytes.TrimSpace(header[1:])))
		if err != nil || size < 0 {
			continue // A simple value or a null: the line was all of it.
		}
		switch header[0] {
		case '$', '=', '!':
			body := make([]byte, size+len("\r\n"))
			if _, err := io.ReadFull(r, body); err != nil {
				return value{}, err
			}
			v.raw = append(v.raw, body...)
			v.bulks = append(v.bulks, string(body[:size]))
		case '*', '~', '>':
			missing += size
		case '%':
			missing += 2 * size
		}
	}
	return v, nil
}
