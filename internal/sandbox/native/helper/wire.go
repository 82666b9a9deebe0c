package helper

import (
	"encoding/gob"
	"io"
)

// Write sends the plan. JSON would not do, as arguments need not be UTF-8.
func (p *Plan) Write(w io.Writer) error { return gob.NewEncoder(w).Encode(p) }

func (p *Plan) read(r io.Reader) error { return gob.NewDecoder(r).Decode(p) }
