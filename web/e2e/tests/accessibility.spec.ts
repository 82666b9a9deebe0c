import { AxeBuilder } from "@axe-core/playwright";
import { expect, test } from "../fixtures";
import { furnish } from "../household";
import { tour } from "../tour";

const looks = {
  "light on a desktop": { colorScheme: "light" },
  "dark on a phone": { colorScheme: "dark", viewport: { width: 390, height: 844 }, isMobile: true, hasTouch: true },
} as const;

for (const [look, options] of Object.entries(looks)) {
  test.describe(look, () => {
    test.use({ ...options, reducedMotion: "reduce" });
    test("no page has a serious axe finding, or is wider than the screen", async ({ page, hearth, model }) => {
      test.setTimeout(480_000);
      await tour(page, await furnish(hearth, model), async (name) => {
        const { violations, passes } = await new AxeBuilder({ page })
          .setLegacyMode()
          .options({ resultTypes: ["violations"], preload: false, iframes: false })
          .analyze();
        expect.soft(passes, name).not.toEqual([]);
        const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
        expect
          .soft(
            serious.map(({ id, nodes }) => `${id}: ${nodes[0]?.html}`),
            name,
          )
          .toEqual([]);
        const tooWide = await page
          .locator("html, .overflow-y-auto")
          .evaluateAll((views) =>
            views.filter((view) => view.scrollWidth > view.clientWidth).map((view) => view.classList.value),
          );
        expect.soft(tooWide, name).toEqual([]);
      });
    });
  });
}
