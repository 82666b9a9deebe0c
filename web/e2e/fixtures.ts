import { test as base, expect, type Page } from "@playwright/test";
import { Hearth } from "./hearth";
import { Model } from "./model";

export const password = "correct horse battery";

interface Fixtures {
  /** Whether Hearth is as installed: with no password and no model. Otherwise the page starts logged in. */
  fresh: boolean;
  model: Model;
  hearth: Hearth;
}

export const test = base.extend<Fixtures>({
  fresh: [false, { option: true }],

  // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern
  async model({}, use) {
    const model = new Model();
    await model.start();
    await use(model);
    model.stop();
  },

  async hearth({ fresh, model }, use) {
    const hearth = new Hearth({});
    await hearth.start();
    if (!fresh) {
      const provider = { "providers.openai.url": model.url, "providers.openai.api_key": Model.key };
      await hearth.call("PATCH", "/settings", { ...provider, model: "openai/maple", lite_model: "openai/lite" });
    }
    await use(hearth);
    await hearth.remove();
  },

  baseURL: ({ hearth }, use) => use(hearth.url),

  /** Every test also fails on a script error, a breach of the content security policy, or a request to another origin. */
  async page({ page, hearth, fresh }, use) {
    const faults: string[] = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (message) => message.text().includes("Content Security Policy") && faults.push(message.text()));
    page.on("request", (request) => request.url().startsWith(`${hearth.url}/`) || faults.push(`requested ${request.url()}`));
    if (!fresh)
      await page.request.post("/api/login/setup", {
        data: { token: hearth.setupLink.split("#")[1], password },
        failOnStatusCode: true,
      });
    await use(page);
    expect(faults).toEqual([]);
  },
});

export const composer = (page: Page) => page.getByRole("textbox", { name: "Message", exact: true });
export const transcript = (page: Page) => page.getByRole("region", { name: "Messages" });
export const button = (page: Page, name: string) => page.getByRole("button", { name, exact: true });
export const link = (page: Page, name: string | RegExp) => page.getByRole("main").getByRole("link", { name });

/** Presses the button of the open dialog, and waits for it to close. */
export async function confirm(page: Page, verb: string): Promise<void> {
  await page.getByRole("dialog").getByRole("button", { name: verb, exact: true }).click();
  await expect(page.getByRole("dialog")).toHaveCount(0);
}

/** Types a message, sends it, and waits until it is stored. */
export async function say(page: Page, text: string): Promise<void> {
  await composer(page).fill(text);
  await button(page, "Send").click();
  await expect(composer(page)).toHaveValue("");
  await expect(page).toHaveURL(/\/c\//);
}

export { expect };
