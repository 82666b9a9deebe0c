import { readFileSync } from "node:fs";
import { button, confirm, expect, link, say, test } from "../fixtures";
import { found } from "../model";

test("files that are sent and made are previewed, tagged, found and deleted", async ({ page, model }) => {
  model.will(found("write_docx", { name: "Menu", markdown: "# Menu\n\nLeek pie" }));
  await page.goto("/");
  await page
    .locator("input[type=file]")
    .setInputFiles({ name: "prices.csv", mimeType: "text/csv", buffer: Buffer.from("item,price\npears,2\n") });
  await say(page, "Write a menu");
  await button(page, "Menu.docx").click();
  await expect(page.getByRole("dialog")).toContainText("Leek pie");
  await button(page, "Rename or tag").click();
  await page.getByLabel("Tags").fill("dinner");
  await button(page, "Save").click();
  await expect(page.getByText("#dinner")).toBeVisible();

  await page.goto("/library");
  const tiles = page.getByRole("button", { name: /\.(csv|docx)/ });
  await expect(tiles).toHaveCount(2);
  for (const [chip, name] of [
    ["#dinner", /Menu/],
    ["Spreadsheets", /prices/],
  ] as const) {
    await button(page, chip).click();
    await expect(tiles).toHaveText([name]);
    await button(page, chip).click();
  }
  await page.getByRole("searchbox").fill("pears");
  await expect(page).toHaveURL(/q=pears/);
  await expect(tiles).toHaveText([/prices/]);
  await tiles.click();
  const [saved] = await Promise.all([page.waitForEvent("download"), link(page, "Download").click()]);
  expect(readFileSync(await saved.path(), "utf8")).toBe("item,price\npears,2\n");
  await button(page, "Delete").click();
  await button(page, "Delete").last().click();
  await expect(page.getByText("Nothing matches")).toBeVisible();
});

test("a database is browsed, sorted, queried and deleted", async ({ page, hearth, model }) => {
  const sql = "CREATE TABLE days AS WITH RECURSIVE c(n) AS (SELECT 1 UNION SELECT n + 1 FROM c WHERE n < 130) SELECT n FROM c";
  model.will(found("sql", { database: "diary", sql }));
  await hearth.converse("Days", "Count the days");
  await page.goto("/library/databases");
  await link(page, /diary/).click();
  await button(page, "Show more").click();
  await expect(page.locator("td")).toHaveCount(130);
  await button(page, "n").click();
  await button(page, "n").click();
  await expect(page.locator("td").first()).toHaveText("130");
  await page.getByLabel("Ask in SQL").fill("SELECT sum(n) FROM days");
  await button(page, "Run").click();
  await expect(page.locator("td").last()).toHaveText("8515");
  await page.getByLabel("Ask in SQL").fill("SELECT * FROM weeks");
  await button(page, "Run").click();
  await expect(page.getByRole("alert")).toContainText("weeks");
  await button(page, "Delete").click();
  await confirm(page, "Delete");
  await expect(page.getByText("No databases yet")).toBeVisible();
});

test("a page is previewed with no origin, published, and taken down", async ({ page, model }) => {
  model.will({ call: "write_file", with: { path: "a.html", content: "<script>document.write('Origin: ' + origin)</script>" } });
  model.will(found("preview_page", { path: "a.html" }));
  model.will(found("publish_page", { path: "a.html", slug: "party" }));
  await page.goto("/");
  await say(page, "Make a page");
  await button(page, "Open the preview").click();
  await expect(page.frameLocator("iframe").frameLocator("iframe").getByText("Origin: null")).toBeVisible();
  await button(page, "Allow").click();
  await expect(page.locator(".prose")).toHaveText("OK");

  await page.goto("/library/pages");
  await expect(link(page, "Open")).toHaveAttribute("href", /\/p\/party$/);
  await button(page, "Take down").click();
  await confirm(page, "Take down");
  await expect(page.getByText("Nothing is published")).toBeVisible();
});
