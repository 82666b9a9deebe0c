package tool

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
)

// decode reads a model's arguments into target, forgiving the slips that leave no doubt.
func decode(schema *jsonschema.Resolved, arguments string, target any) error {
	var value any = map[string]any{}
	if strings.TrimSpace(arguments) != "" {
		if err := json.Unmarshal([]byte(arguments), &value); err != nil {
			return fmt.Errorf("they are not valid JSON (%w)", err)
		}
	}
	value = mend(schema.Schema(), value)
	if err := schema.Validate(value); err != nil {
		return errors.New(strings.TrimPrefix(err.Error(), "validating root: "))
	}
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return json.Unmarshal(data, target)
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
		var inner any
		if json.Unmarshal([]byte(text), &inner) == nil {
			if _, isList := inner.([]any); isList || s.Type != "array" {
				value = inner
			}
		}
	}
	switch s.Type {
	case "string":
		if number, ok := value.(float64); ok && number == math.Trunc(number) && math.Abs(number) < 1<<53 {
			return strconv.FormatInt(int64(number), 10)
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
