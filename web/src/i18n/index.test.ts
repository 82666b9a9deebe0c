import { expect, test } from "vitest";
import { negotiate } from ".";

test.each([
  [["zh-CN"], "zh-Hans"],
  [["zh"], "zh-Hans"],
  [["zh-TW", "en"], "zh-Hant"],
  [["de", "zh-HK"], "zh-Hant"],
  [["en-GB", "zh"], "en"],
  [["fr"], "en"],
])("%j gets %s", (tags, language) => expect(negotiate(tags)).toBe(language));
