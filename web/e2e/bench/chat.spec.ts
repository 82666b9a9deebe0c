// Measures the first chat screen's script, and how a conversation of 2,000 messages opens and scrolls.
// It prints its figures. Only the size is a check, as times depend on the machine.
import type { Page } from "@playwright/test";
import { composer, expect, test, transcript } from "../fixtures";

const quantile = (values: number[], q: number) =>
  values.toSorted((a, b) => a - b)[Math.floor(q * (values.length - 1))]!.toFixed(1);

const answers = [
  "Yes. Water it **once a week**, and keep it away from the radiator. ".repeat(5),
  "## Steps\n\n1. Turn the valve *off*.\n2. Hold a cloth under it.\n3. Open it until `water` comes.\n\nThat is all.",
  "| Day | Dish | Time |\n|-|-|-:|\n| Monday | Soup | 20 min |\n| Tuesday | Pie | 75 min |\n| Friday | Rice | 30 min |",
  "Try this:\n\n```python\nfor name in sorted(names):\n    print(f'{name}: {len(name)}')  # one a line\n```",
];

const messages = Array.from({ length: 2000 }, (_, i) => ({
  conversation: "long",
  role: i % 2 ? "assistant" : "user",
  time: new Date(1.7e12 + i * 60_000),
  text: i % 2 ? answers[(i >> 1) % answers.length] : `Question ${i / 2}: what should I do about the thing that we talked of?`,
}));

test.use({ serviceWorkers: "block" });

test("script of the first chat screen", async ({ page, hearth }) => {
  await page.goto(`/c/${await hearth.converse("Hello", "Hello")}`);
  await expect(page.locator(".prose")).toBeVisible();
  await expect(composer(page)).toBeVisible();
  const bytes = await page.evaluate(() =>
    (performance.getEntriesByType("resource") as PerformanceResourceTiming[]).reduce(
      (sum, e) => sum + (e.name.endsWith(".js") ? e.encodedBodySize : 0),
      0,
    ),
  );
  console.log(`script, gzipped as served: ${(bytes / 1000).toFixed(1)} KB`);
  expect(bytes).toBeGreaterThan(0);
  expect(bytes).toBeLessThanOrEqual(200_000);
});

/** Scrolls by some pixels a frame until it reaches an end, and returns how long each frame took. */
function scroll(page: Page, pixels: number, most: number): Promise<number[]> {
  return transcript(page).evaluate(
    async (view, { pixels, most }) => {
      const frames: number[] = [];
      const atEnd = () =>
        pixels < 0
          ? view.scrollTop === 0 && !view.querySelector("[aria-busy]")
          : view.scrollTop + view.clientHeight >= view.scrollHeight - 1;
      for (let last = await new Promise(requestAnimationFrame); frames.length < most && !atEnd();) {
        view.scrollBy(0, pixels);
        const now = await new Promise(requestAnimationFrame);
        frames.push(now - last);
        last = now;
      }
      return frames;
    },
    { pixels, most },
  );
}

function report(what: string, frames: number[]): void {
  const late = frames.filter((ms) => ms > 25).length;
  console.log(
    `${what}: ${frames.length} frames, median ${quantile(frames, 0.5)} ms, p99 ${quantile(frames, 0.99)} ms, worst ${quantile(frames, 1)} ms, ${late} late`,
  );
}

test("a conversation of 2,000 messages", async ({ page, hearth }) => {
  test.slow();
  const address = `/c/${await hearth.import(messages)}`;
  await page.addInitScript(() => {
    const watch = () =>
      document.querySelector("article") ? setTimeout(() => performance.mark("shown")) : requestAnimationFrame(watch);
    watch();
  });
  const devtools = await page.context().newCDPSession(page);
  for (const cache of ["empty", "warm"]) {
    const times: number[] = [];
    for (let i = 0; i < 7; i++) {
      await page.goto("/icon.svg");
      if (cache === "empty") await devtools.send("Network.clearBrowserCache");
      await page.goto(address);
      times.push((await (await page.waitForFunction(() => performance.getEntriesByName("shown")[0]?.startTime)).jsonValue())!);
    }
    console.log(
      `from navigation to the newest messages painted, ${cache} cache: median ${quantile(times, 0.5)} ms, worst ${quantile(times, 1)} ms`,
    );
  }
  const clicks: number[] = [];
  for (let i = 0; i < 7; i++) {
    await page.getByRole("link", { name: "New chat" }).click();
    await expect(page.locator("article")).toHaveCount(0);
    clicks.push(
      await page.locator(`a[href="${address}"]`).evaluate(async (link: HTMLElement) => {
        const start = performance.now();
        link.click();
        while (!document.querySelector("article")) await new Promise(requestAnimationFrame);
        await new Promise((painted) => setTimeout(painted));
        return performance.now() - start;
      }),
    );
  }
  console.log(`from a click in the sidebar to the same: median ${quantile(clicks, 0.5)} ms, worst ${quantile(clicks, 1)} ms`);
  await expect(page.getByText("Question 999:")).toBeInViewport();

  report("scrolling back at 100 px a frame, loading as it goes", await scroll(page, -100, 900));
  await scroll(page, -20_000, 10_000);
  await expect(page.locator("article")).toHaveCount(1000);
  report("scrolling on at 100 px a frame, with all loaded", await scroll(page, 100, 600));
});
