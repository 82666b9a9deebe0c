// Pictures of every page, in both themes and at both widths, for a person to look at. They go to test-results/screenshots.
import type { Page } from "@playwright/test";
import { button, expect, password, say, test, transcript } from "../fixtures";
import { furnish } from "../household";
import { gate } from "../model";
import { tour } from "../tour";

const devices = {
  desktop: { viewport: { width: 1440, height: 900 } },
  phone: { viewport: { width: 390, height: 844 }, isMobile: true, hasTouch: true },
};

for (const [device, options] of Object.entries(devices)) {
  async function shoot(page: Page, name: string): Promise<void> {
    await expect(page.locator("[aria-busy]")).toHaveCount(0);
    for (const colorScheme of ["light", "dark"] as const) {
      await page.emulateMedia({ colorScheme });
      await page.screenshot({ path: `test-results/screenshots/${name}-${device}-${colorScheme}.png` });
    }
  }

  test.describe(device, () => {
    test.use({ ...options, reducedMotion: "reduce" });

    test("pages", async ({ page, hearth, model }) => {
      test.setTimeout(480_000);
      await tour(page, await furnish(hearth, model), (name) => shoot(page, name));
    });

    test("at work, and in Chinese", async ({ page, model }) => {
      model.will({ think: "Hmm." }, "## 周末计划\n\n先去市场买菜，然后**慢慢做一顿饭**。", gate().held);
      await page.goto("/");
      await say(page, "帮我计划周末");
      await expect(transcript(page)).toContainText("慢慢");
      await page.locator("input[type=file]").setInputFiles(["public/icon-192.png", "index.html"]);
      await say(page, "Look");
      await page.locator("input[type=file]").setInputFiles(["public/icon-192.png", "index.html"]);
      await expect(button(page, "Send")).toBeEnabled();
      await shoot(page, "working");
      await page.evaluate(() => localStorage.setItem("hearth.language", "zh-Hans"));
      for (const [name, address] of Object.entries({ home: "/", usage: "/usage", phone: "/settings/phone" })) {
        await page.goto(address, { waitUntil: "networkidle" });
        await shoot(page, `chinese-${name}`);
      }
    });

    test.describe(() => {
      test.use({ fresh: true });
      test("first run", async ({ page, hearth }) => {
        await page.goto(hearth.setupLink);
        await page.getByLabel("Choose a password").fill(password);
        await shoot(page, "password");
        await button(page, "Continue").click();
        await expect(page.getByLabel("API key")).toBeVisible();
        await shoot(page, "provider");
        await page.getByLabel("Download one").check();
        await shoot(page, "download");
        await button(page, "Decide later").click();
        await shoot(page, "zone");
        await button(page, "Open Hearth").click();
        await expect(page.getByText("no model to answer with")).toBeVisible();
        await shoot(page, "empty");
      });
    });
  });
}
