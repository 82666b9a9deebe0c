// Pictures of every page, in both themes and at both widths, for a person to look at. They go to test-results/screenshots.
import { test } from "../fixtures";
import { furnish } from "../household";
import { tour } from "../tour";

const devices = {
  desktop: { viewport: { width: 1440, height: 900 } },
  phone: { viewport: { width: 390, height: 844 }, isMobile: true, hasTouch: true },
};

for (const [device, options] of Object.entries(devices)) {
  test.describe(device, () => {
    test.use({ ...options, reducedMotion: "reduce" });
    test("pages", async ({ page, hearth, model }) => {
      test.slow();
      await tour(page, await furnish(hearth, model), async (name) => {
        for (const colorScheme of ["light", "dark"] as const) {
          await page.emulateMedia({ colorScheme });
          await page.screenshot({ path: `test-results/screenshots/${name}-${device}-${colorScheme}.png` });
        }
      });
    });
  });
}
