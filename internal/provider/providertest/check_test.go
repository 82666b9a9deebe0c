package providertest

import (
	"strings"
	"testing"
)

// Each case breaks one rule in a body that passes.
func TestChecksCatchFaults(t *testing.T) {
	for _, c := range []struct {
		check  func([]byte) error
		body   string
		faults [][3]string // old, new, and the complaint
	}{
		{CheckOpenAI, `{"model":"m","messages":[{"role":"user","content":"hi"},
			{"role":"assistant","tool_calls":[{"id":"a","type":"function","function":{"name":"f","arguments":"{}"}}]},{"role":"tool","tool_call_id":"a","content":"ok"}]}`,
			[][3]string{{`"hi"`, `" "`, "blank"}, {`_id":"a"`, `_id":"b"`, "no open call"}, {`"{}"`, `"{"`, "no JSON object"}, {`"tool",`, `"user",`, "no result"}, {`"user"`, `"system"`, "follows"}}},
		{CheckOllama, `{"model":"m","truncate":false,"options":{"num_ctx":9},"messages":[{"role":"user","content":"hi"},
			{"role":"assistant","tool_calls":[{"id":"a","function":{"name":"f","arguments":{}}}]},{"role":"tool","tool_name":"f","tool_call_id":"a","content":"ok"}]}`,
			[][3]string{{`:9`, `:0`, "cut silently"}, {`:{}`, `:"{}"`, "no JSON object"}, {`"tool",`, `"user",`, "no result"}}},
		{CheckResponses, `{"model":"m","store":false,"input":[{"role":"user","content":"hi"},{"type":"reasoning","summary":[],"encrypted_content":"x"},
			{"type":"function_call","call_id":"a","name":"f","arguments":"{}"},{"type":"function_call_output","call_id":"a","output":"ok"}]}`,
			[][3]string{{`false`, `true`, "store"}, {`"x"`, `""`, "not stored"}, {`"a","output"`, `"b","output"`, "no open call"}, {`"type":"function_call",`, `"role":"user",`, "leads to nothing"}}},
		{CheckAnthropic, `{"model":"m","max_tokens":9,"messages":[{"role":"user","content":[{"type":"text","text":"hi"}]},
			{"role":"assistant","content":[{"type":"thinking","thinking":"","signature":"s"},{"type":"tool_use","id":"a","name":"f","input":{}}]},
			{"role":"user","content":[{"type":"tool_result","tool_use_id":"a"}]}]}`,
			[][3]string{
				{`"hi"`, `""`, "blank"}, {`"s"`, `""`, "unsigned"}, {`"assistant"`, `"user"`, "out of turn"},
				{`{"type":"tool_result"`, `{"type":"text","text":"x"},{"type":"tool_result"`, "no result"},
				{`"hi"}`, `"hi"}` + strings.Repeat(`,{"type":"text","text":"x","cache_control":{}}`, 5), "5 cache marks"},
			}},
	} {
		if err := c.check([]byte(c.body)); err != nil {
			t.Errorf("%s: %v", c.body, err)
		}
		for _, f := range c.faults {
			if err := c.check([]byte(strings.Replace(c.body, f[0], f[1], 1))); err == nil || !strings.Contains(err.Error(), f[2]) {
				t.Errorf("with %s for %s: got %v, want %q", f[1], f[0], err, f[2])
			}
		}
	}
}
