import { button, composer, expect, password, test, transcript } from "../fixtures";

test("log out, and in again", async ({ page, hearth }) => {
  const address = `/c/${await hearth.converse("Private", "A private matter")}`;
  await page.goto(address);
  await button(page, "Log out").click();
  await expect(button(page, "Log in")).toBeVisible();
  expect((await page.request.get("/api/conversations")).status()).toBe(401);

  await page.goto(address);
  await page.getByLabel("Password").fill("not the password");
  await button(page, "Log in").click();
  await expect(page.getByRole("alert")).toContainText("wrong");
  await page.getByLabel("Password").fill(password);
  await button(page, "Log in").click();
  await expect(transcript(page)).toContainText("A private matter");
});

test("a login that is revoked elsewhere brings back the login page", async ({ page, hearth }) => {
  await page.goto("/");
  await expect(composer(page)).toBeVisible();
  const { items } = await hearth.call<{ items: { id: string }[] }>("GET", "/credentials");
  await hearth.call("DELETE", `/credentials/${items[0]!.id}`);
  await page.getByRole("link", { name: "Usage" }).click();
  await expect(button(page, "Log in")).toBeVisible();
});

test("search, rename and delete", async ({ page, hearth }) => {
  await hearth.converse("Garden", "When do I prune the wisteria?");
  await hearth.converse("Kitchen", "How long do I boil an egg?");
  await page.goto("/");
  await expect(composer(page)).toBeFocused();
  await page.keyboard.press("Control+k");
  await page.keyboard.type("wisteria");
  await expect(page.getByRole("option")).toHaveText([/Garden/]);
  await page.keyboard.press("Enter");
  await expect(transcript(page)).toContainText("prune the wisteria");

  await button(page, "Options for Garden").click();
  await page.getByRole("menuitem", { name: "Rename" }).click();
  await expect(page.getByLabel("Title")).toBeFocused();
  await page.keyboard.type("Pruning");
  await page.keyboard.press("Enter");
  await expect(page).toHaveTitle("Pruning · Hearth");

  await button(page, "Options for Pruning").click();
  await page.getByRole("menuitem", { name: "Delete" }).click();
  await button(page, "Delete").click();
  await expect(page).toHaveURL("/");
  await expect(page.getByRole("navigation", { name: "Conversations" }).getByRole("link")).toHaveText(["Kitchen"]);
});

test("settings take effect", async ({ page, hearth, model }) => {
  await page.goto("/settings/persona");
  await page.getByLabel("Who Hearth is").fill("You are Cinder.");
  await button(page, "Save").first().click();
  await expect(page.getByText("Saved", { exact: true })).toBeVisible();
  await hearth.converse("Hello", "Hello");
  expect(model.requests[0]).toContain("You are Cinder.");

  await page.getByRole("link", { name: "Integrations" }).click();
  await page.getByRole("switch", { name: "Web pages" }).click();
  await expect(page.getByRole("switch", { name: "Web pages" })).not.toBeChecked();

  await page.getByRole("link", { name: "Advanced" }).click();
  await page.getByLabel("limits.steps").fill("many");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("alert")).toContainText("limits.steps");

  await page.getByRole("link", { name: "Access" }).click();
  await button(page, "New token").click();
  await page.getByLabel("What is it for?").fill("Tablet");
  await button(page, "Create").click();
  const headers = { Authorization: `Bearer ${await page.locator("main code").innerText()}` };
  expect((await fetch(`${hearth.url}/api/conversations`, { headers })).status).toBe(200);

  await page.getByRole("link", { name: "General" }).click();
  await page.getByLabel("Dark").check();
  await page.getByLabel("繁體中文").check();
  await page.reload();
  await expect(page.getByRole("heading", { name: "設定" })).toBeVisible();
  await expect(page.locator("html")).toHaveCSS("color-scheme", "dark");
});

test("it can be installed, and opens with no server", async ({ page, hearth }) => {
  await page.goto("/");
  await page.evaluate(() => navigator.serviceWorker.ready);
  await page.reload();
  await expect(composer(page)).toBeVisible();
  const devtools = await page.context().newCDPSession(page);
  const { installabilityErrors } = await devtools.send("Page.getInstallabilityErrors");
  expect(installabilityErrors.filter(({ errorId }) => errorId !== "in-incognito")).toEqual([]);

  await hearth.kill();
  await page.reload();
  await expect(page.getByText("Hearth can’t be reached")).toBeVisible();
  await hearth.start();
  await expect(composer(page)).toBeVisible();
});

test("the phone page tests the public address, and ends in its code", async ({ page, hearth }) => {
  await page.goto("/settings/phone");
  await page.getByLabel("Public address").fill(hearth.url);
  await button(page, "Save").click();
  await expect(page.getByRole("img", { name: `QR code of ${hearth.url}` })).toBeVisible();
  const [reply] = await Promise.all([page.waitForResponse("**/api/reach/test"), button(page, "Test the address").click()]);
  const { findings } = (await reply.json()) as { findings: { text: string }[] };
  await expect(page.getByRole("main")).toContainText(findings[0]!.text.replaceAll("`", ""));
});
