package inline

// codeTracker follows Markdown a piece at a time, and knows whether its end
// lies in code. A span ends with its line, so a stray backtick hides little.
type codeTracker struct {
	run     marks // being read
	open    marks // that began the code
	midLine bool  // the line has more than indentation
	oneLine bool  // the code began on this line
}

// marks is a run of backticks or tildes.
type marks struct {
	char    byte
	count   int
	leading bool // it starts its line
}

func (m marks) fence() bool { return m.count >= 3 }

func (c *codeTracker) write(text string) {
	for i := range len(text) {
		b := text[i]
		if b != c.run.char {
			c.endRun()
		}
		switch b {
		case '`', '~':
			c.run = marks{b, c.run.count + 1, c.run.leading || !c.midLine}
			c.midLine = true
		case '\n':
			c.midLine, c.oneLine = false, false
			if !c.open.fence() {
				c.open = marks{}
			}
		case ' ', '\t', '>':
		default:
			c.midLine = true
		}
	}
}

func (c *codeTracker) endRun() {
	run := c.run
	c.run = marks{}
	switch {
	case c.open.count == 0:
		if run.char == '`' || (run.fence() && run.leading) {
			c.open, c.oneLine = run, true
		}
	case run.char != c.open.char:
	case c.oneLine && run.count == c.open.count, run.leading && run.count >= c.open.count:
		c.open = marks{}
	}
}

// inside reports whether the next character, if it is no mark, is code.
func (c *codeTracker) inside() bool {
	c.endRun()
	return c.open.count > 0
}
