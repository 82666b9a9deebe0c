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
