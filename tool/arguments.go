package tool

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
)

// decode reads a model's arguments into target, forgiving the slips that leave no doubt.
func decode(schema *jsonschema.Resolved, arguments string, target any) error {
	var value any = map[string]any{}
	if strings.TrimSpace(arguments) != "" {
		var err error
		if value, err = parse(arguments); err != nil {
			return fmt.Errorf("they are not valid JSON (%w)", err)
		}
	}
	value = mend(schema.Schema(), value)
	if fields, ok := value.(map[string]any); ok && respell(reflect.TypeOf(target).Elem(), fields) {
		value = mend(schema.Schema(), fields)
	}
	if err := schema.Validate(value); err != nil {
		return errors.New(strings.TrimPrefix(err.Error(), "validating root: "))
	}
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return json.Unmarshal(data, target)
}

// parse reads JSON, with whole numbers as int64: a float64 would change a long id.
func parse(text string) (value any, err error) {
	var raw json.RawMessage
	if err := json.Unmarshal([]byte(text), &raw); err != nil {
		return nil, err
	}
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	err = decoder.Decode(&value)
	return exact(value), err
}

func exact(value any) any {
	switch v := value.(type) {
	case json.Number:
		if n, err := v.Int64(); err == nil {
			return n
		}
		f, _ := v.Float64() // too large a number is infinite, which cannot be encoded again
		return f
	case []any:
		for i := range v {
			v[i] = exact(v[i])
		}
	case map[string]any:
		for name := range v {
			v[name] = exact(v[name])
		}
	}
	return value
}

// respell moves arguments from the names in a field's `also` tag to its own, and
// reports whether it moved any. One that is given twice is left to be refused.
func respell(arguments reflect.Type, fields map[string]any) (moved bool) {
	for _, field := range reflect.VisibleFields(arguments) {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		for other := range strings.SplitSeq(field.Tag.Get("also"), ",") {
			_, taken := fields[name]
			if value, given := fields[other]; given && other != "" && !taken {
				fields[name], moved = value, true
				delete(fields, other)
			}
		}
	}
	return moved
}

// mend brings value nearer to the schema: an empty optional argument is unset,
// a list of one stands for its item and an item for its list, a whole number
// for its digits, and a number, boolean, list or object may come as a string of JSON.
func mend(s *jsonschema.Schema, value any) any {
	if s == nil || s.Type == "" {
		return value
	}
	if list, ok := value.([]any); ok && len(list) == 1 && s.Type != "array" {
		value = list[0]
	}
	if text, ok := value.(string); ok && s.Type != "string" {
		if inner, err := parse(text); err == nil {
			if _, isList := inner.([]any); isList || s.Type != "array" {
				value = inner
			}
		}
	}
	switch s.Type {
	case "string":
		if number, ok := value.(int64); ok {
			return strconv.FormatInt(number, 10)
		}
	case "array":
		list, ok := value.([]any)
		if !ok {
			list = []any{value}
		}
		for i := range list {
			list[i] = mend(s.Items, list[i])
		}
		return list
	case "object":
		if value == nil {
			return map[string]any{}
		}
		fields, _ := value.(map[string]any)
		for name, property := range s.Properties {
			switch v, ok := fields[name]; {
			case !ok:
			case (v == nil || v == "") && !slices.Contains(s.Required, name):
				delete(fields, name)
			default:
				fields[name] = mend(property, v)
			}
		}
	}
	return value
}
