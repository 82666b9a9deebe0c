package pdftext

import (
	"bytes"
	"encoding/hex"
	"iter"
	"strconv"
	"strings"
)

type operandKind byte

const (
	numberOperand operandKind = iota
	stringOperand
	nameOperand
	bracketOperand // [ or ]; what is between them follows in line
)

type operand struct {
	kind   operandKind
	number float64
	text   []byte
}

const spaces = " \n\r\t\f\x00"

func isDelimiter(c byte) bool { return c <= ' ' || strings.IndexByte("/[]()<>{}%", c) >= 0 }

// operations yields each operator of a content stream or a CMap, with operands that last until the next.
func operations(data []byte) iter.Seq2[[]byte, []operand] {
	return func(yield func([]byte, []operand) bool) {
		var operands []operand
		for len(data) > 0 {
			var text []byte
			switch c := data[0]; {
			case c == '%':
				data = data[max(bytes.IndexAny(data, "\r\n"), 1):]
			case c == '(':
				text, data = literal(data[1:])
				operands = append(operands, operand{kind: stringOperand, text: text})
			case c == '<' && len(data) > 1 && data[1] == '<':
				data = data[2:]
			case c == '<':
				text, data, _ = bytes.Cut(data[1:], []byte(">"))
				operands = append(operands, operand{kind: stringOperand, text: unhex(text)})
			case c == '[' || c == ']':
				operands, data = append(operands, operand{kind: bracketOperand}), data[1:]
			case c == '/':
				text, data = word(data[1:])
				operands = append(operands, operand{kind: nameOperand, text: unescapeName(text)})
			case isDelimiter(c):
				data = data[1:]
			case c == '-' || c == '+' || c == '.' || c >= '0' && c <= '9':
				text, data = word(data)
				n, _ := strconv.ParseFloat(string(text), 64) // viewers take a malformed number as zero
				operands = append(operands, operand{number: n})
			default:
				if text, data = word(data); !yield(text, operands) {
					return
				}
				if operands = operands[:0]; string(text) == "ID" {
					data = skipImage(data)
				}
			}
		}
	}
}

func word(data []byte) (text, rest []byte) {
	end := 0
	for end < len(data) && !isDelimiter(data[end]) {
		end++
	}
	return data[:end], data[end:]
}

func unhex(digits []byte) []byte {
	if bytes.ContainsAny(digits, spaces) {
		digits = bytes.Join(bytes.Fields(digits), nil)
	}
	if len(digits)%2 == 1 {
		digits = append(bytes.Clone(digits), '0')
	}
	text, _ := hex.AppendDecode(nil, digits) // as far as it is sound
	return text
}

func unescapeName(name []byte) []byte {
	before, after, found := bytes.Cut(name, []byte("#"))
	if !found || len(after) < 2 {
		return name
	}
	return bytes.Join([][]byte{before, unhex(after[:2]), unescapeName(after[2:])}, nil)
}

// literal reads a string up to the parenthesis that closes it.
func literal(data []byte) (text, rest []byte) {
	if end := bytes.IndexAny(data, `()\`); end >= 0 && data[end] == ')' {
		return data[:end], data[end+1:]
	}
	for i, depth := 0, 0; i < len(data); i++ {
		c := data[i]
		switch {
		case c == '(':
			depth++
		case c == ')' && depth == 0:
			return text, data[i+1:]
		case c == ')':
			depth--
		case c == '\\' && i+1 < len(data):
			i++
			c = data[i]
			if at := strings.IndexByte("nrtbf", c); at >= 0 {
				c = "\n\r\t\b\f"[at]
			} else if c == '\n' || c == '\r' {
				if bytes.HasPrefix(data[i:], []byte("\r\n")) {
					i++
				}
				continue
			} else if c >= '0' && c <= '7' {
				c -= '0'
				for end := min(i+3, len(data)); i+1 < end && data[i+1] >= '0' && data[i+1] <= '7'; i++ {
					c = c<<3 | (data[i+1] - '0')
				}
			}
		}
		text = append(text, c)
	}
	return text, nil
}

// skipImage passes the bytes of an inline image, which end with the word EI.
func skipImage(data []byte) []byte {
	for {
		before, after, found := bytes.Cut(data, []byte("EI"))
		if !found || len(after) == 0 || len(before) > 0 && isDelimiter(before[len(before)-1]) && after[0] <= ' ' {
			return after
		}
		data = after
	}
}
