import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import type { Schema } from "@/api/client";
import { button, composer, expect, password, test, transcript } from "../fixtures";
import { Model } from "../model";

test.use({ fresh: true });

test("from the printed link to the first answer", async ({ page, hearth, model }) => {
  await page.goto("/");
  await expect(page.getByText("No password is set yet.")).toBeVisible();

  await page.goto(hearth.setupLink);
  await page.getByLabel("Choose a password").fill(password);
  await button(page, "Continue").click();
  await expect(page).toHaveURL("/setup");

  await page.getByLabel("Provider", { exact: true }).selectOption("OpenAI");
  await button(page, "More options").click();
  await page.getByLabel("Address").fill(model.url);
  await page.getByLabel("API key").fill("sk-mistyped-0123456789");
  await button(page, "Test and connect").click();
  await expect(page.getByRole("alert")).toContainText("key");
  const stored = async (key: string) =>
    (await hearth.call<{ items: Schema["Entry"][] }>("GET", `/settings?key=${key}`)).items[0]?.value;
  expect(await stored("providers.openai.api_key")).toBe("");

  await page.getByLabel("API key").fill(` ${Model.key} `);
  await button(page, "Test and connect").click();
  await expect(page.getByLabel("Time zone")).toHaveValue("Europe/Lisbon");
  model.will("Hello, and welcome.");
  await button(page, "Say hello").click();

  await expect(transcript(page)).toContainText("Hello, and welcome.");
  await expect(composer(page)).toBeFocused();
  expect(await stored("timezone")).toBe("Europe/Lisbon");
});

test("a link that is not the printed one sets no password", async ({ page }) => {
  await page.goto("/setup#mistyped");
  await page.getByLabel("Choose a password").fill(password);
  await button(page, "Continue").click();
  await expect(page.getByRole("alert")).toContainText("hearth password reset");
});

test("a local model's download shows its progress, and can be paused", async ({ page, hearth }) => {
  const hub = createServer((request, response) => {
    response.writeHead(200, { Etag: `"${"0".repeat(64)}"`, "Content-Length": 8e6 });
    if (request.method === "HEAD") response.end();
    else response.write(Buffer.alloc(2e6)); // and there it stays
  });
  await once(hub.listen(0, "127.0.0.1").unref(), "listening");
  // The program is never started, so any will do.
  await hearth.call("PATCH", "/settings", {
    models_hub: `http://127.0.0.1:${(hub.address() as AddressInfo).port}`,
    "local.program": process.execPath,
  });

  await page.goto(hearth.setupLink);
  await page.getByLabel("Choose a password").fill(password);
  await button(page, "Continue").click();
  await page.getByLabel("Download one").check();
  await button(page, "Download").click();
  await expect(page.getByText(/^[12] MB \/ 8 MB$/)).toBeVisible();
  await button(page, "Pause").click();
  await expect(button(page, "Download")).toBeEnabled();
  hub.close();
});
