import fc from "fast-check";
import { renderToStaticMarkup } from "react-dom/server";
import { expect, test } from "vitest";
import { Markdown } from "./Markdown";

const draw = (text: string) => renderToStaticMarkup(<Markdown text={text} />);

test.each([
  ["a single tilde", "from ~5 to 6~ days", "from ~5 to 6~ days"],
  ["a line break in a cell", "| a |\n|-|\n| b<br>c |", "<td>b<br/>c</td>"],
  ["an unfinished fence", "```\nlet a", "<code>let a</code>"],
  ["a list that starts later", "3. c", '<ol start="3">'],
  ["a task", "- [x] milk", 'checked=""/>milk'],
  ["a query", "[a](https://example.com/?a=1&b=2)", 'href="https://example.com/?a=1&amp;b=2"'],
  ["a generic type", "Use List<String> here", "List&lt;String&gt; here"],
  ["Windows line ends", "| a |\r\n|-|\r\n| b |", "<td>b</td>"],
])("%s", (_, text, html) => expect(draw(text)).toContain(html));

test("deep nesting loses no words", () => expect(draw(`${">".repeat(5000)} word`)).toContain("word"));

test("no mix of markup loads anything, or links to anything but the web", () => {
  const pieces = ["[", "]", "(", ")", "![", "](", "<", ">", "`", "\n", "\n\n", " ", "x", "*", "|", "[x]: ", "[x]"];
  const markup = [
    "<img src=x>",
    "<script>",
    "<a href=x>",
    "javascript:x",
    "JAVASCRIPT:x",
    "data:text/html,x",
    "/api/x",
    "https://example.com/x",
  ];
  const property = fc.property(fc.array(fc.constantFrom(...pieces, ...markup), { maxLength: 20 }), (parts) => {
    const html = draw(parts.join(""));
    expect(html).not.toMatch(/<(img|script|link)/);
    expect(html).not.toMatch(/<a (?!href="https:)/);
  });
  fc.assert(property, {
    seed: 1,
    numRuns: 1000,
    examples: [[["[", "x", "](", "javascript:x", ")"]], [["![", "](", "https://example.com/x", ")"]]],
  });
});
