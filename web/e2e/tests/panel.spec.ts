import { button, expect, say, test } from "../fixtures";
import { found } from "../model";

test("the panel shows live output, jobs and files, and polls only while it is open", async ({ page, model }) => {
  model.will({ call: "shell", with: { command: "echo ser''ving; sleep 80", background: true } });
  model.will({ call: "shell", with: { command: "mkdir out; echo 你好 > out/a.txt; echo wait''ing; sleep 80" } });
  await page.clock.install();
  await page.goto("/");
  await say(page, "Build it");
  await expect(page.getByRole("group", { name: "Result" })).toHaveText("waiting");
  await button(page, "Live panel").click();
  const panel = page.getByRole("complementary", { name: "Live panel" });
  await expect(panel).toContainText(/Running\s*waiting.*In the background.*serving/s);
  await button(page, "Stop the job").click();
  await expect(panel).toContainText("Ended");

  await page.getByRole("radio", { name: "Files" }).check();
  await button(page, "out").click();
  await panel.getByRole("button", { name: /^a.txt/ }).click();
  await expect(panel.locator("pre")).toHaveText("你好");

  await button(page, "Trace").first().click();
  await expect(page.getByRole("complementary")).toHaveText([/Hearth/, /^Trace/]);
  const polls: string[] = [];
  page.on("request", (request) => /\/(work|jobs)/.test(request.url()) && polls.push(request.url()));
  await page.clock.fastForward(10_000);
  await button(page, "Stop").click();
  await expect(page.getByText("Stopped", { exact: true })).toBeVisible();
  expect(polls).toEqual([]);
});

test("the panel shows what the browser does", async ({ page, hearth, model }) => {
  await hearth.call("PATCH", "/settings", { "fetch.allow": model.site.host });
  model.will(found("browser_navigate", { url: model.site.href }));
  await page.goto(`/c/${await hearth.converse("The bakery", `Open ${model.site.href}`)}`);
  await button(page, "Live panel").click();
  await page.getByRole("radio", { name: "Browser" }).check();
  await expect(page.getByRole("figure")).toContainText("The bakery");
  await expect(page.getByAltText("What the browser shows")).not.toHaveJSProperty("naturalWidth", 0);
});
