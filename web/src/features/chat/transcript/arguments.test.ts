import { expect, test } from "vitest";
import { argumentsOf } from "./arguments";

test("arguments are shown exactly", () => {
  expect(argumentsOf('{"to":"a\\nb","n":[1]}')).toEqual([
    ["to", "a\nb"],
    ["n", "[\n  1\n]"],
  ]);
  expect(argumentsOf('{"file":"a\\u202eb"}')).toEqual([["file", "a\\u{202e}b"]]);
  for (const json of ['{"id":12345678901234567891}', '{"cut":', "[1]"]) expect(argumentsOf(json)).toEqual([["", json]]);
});
