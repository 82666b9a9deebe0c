import { readFileSync } from "node:fs";
import { button, composer, expect, say, test, transcript } from "../fixtures";
import { gate } from "../model";

test.beforeEach(({ page }) => page.goto("/"));

test("an answer streams in, and a reload picks it up mid-answer", async ({ page, model }) => {
  const [first, second] = [gate(), gate()];
  model.will(
    { think: "A private thought." },
    "The **first** half",
    first.held,
    ", the middle",
    second.held,
    " and the end.\n\n| a | b |\n|-|-|\n| 1 | 2 |\n\n```go\nfunc f() {}\n```",
  );
  await say(page, "Tell me");
  await expect(transcript(page).locator("strong")).toHaveText("first");
  await expect(page.getByText("A private thought.")).toBeHidden();

  await composer(page).fill("half typed");
  await page.reload();
  await expect(page.locator(".prose")).toHaveText("The first half");
  await expect(composer(page)).toHaveValue("half typed");
  first.open();
  await expect(page.locator(".prose")).toHaveText("The first half, the middle");

  second.open();
  await expect(button(page, "Retry")).toBeVisible();
  await expect(page.locator(".prose p")).toHaveText("The first half, the middle and the end.");
  await expect(page.getByRole("cell")).toHaveText(["1", "2"]);
  await expect(page.locator(".hljs-keyword")).toHaveText("func");
  await button(page, "Thought it through").click();
  await expect(page.getByText("A private thought.")).toBeVisible();
  expect(model.requests).toHaveLength(1);
});

test("it carries on after the server is killed, and keeps what could not be sent", async ({ page, hearth, model }) => {
  model.will("A start that is lost", gate().held);
  model.will("The whole answer.");
  await say(page, "Tell me");
  await expect(transcript(page)).toContainText("A start that is lost");

  await hearth.kill();
  await expect(page.getByText("Reconnecting")).toBeVisible();
  await composer(page).fill("Are you there?");
  await button(page, "Send").click();
  await expect(page.getByRole("alert")).toContainText("can’t be reached");
  await expect(composer(page)).toHaveValue("Are you there?");

  await hearth.start();
  await expect(page.locator(".prose")).toHaveText("The whole answer.");
  await button(page, "Send").click();
  await expect(page.locator(".prose")).toHaveText(["The whole answer.", "OK"]);
});

test("a hidden tab lets go of its stream, and catches up", async ({ page, model }) => {
  const pause = gate();
  model.will("One", pause.held, " two.");
  await say(page, "Count");
  await expect(page.locator(".prose")).toHaveText("One");
  const hide = (hidden: boolean) =>
    page.evaluate((value) => {
      Object.defineProperty(document, "hidden", { value, configurable: true });
      document.dispatchEvent(new Event("visibilitychange"));
    }, hidden);
  await Promise.all([page.waitForEvent("requestfailed", (request) => request.url().includes("/events")), hide(true)]);
  pause.open();
  await hide(false);
  await expect(page.locator(".prose")).toHaveText("One two.");
});

test("stop, retry, and edit while it works", async ({ page, model }) => {
  model.will("Going on and on", gate().held);
  model.will("A second try.");
  await say(page, "First wording");
  await expect(transcript(page)).toContainText("Going on and on");
  await button(page, "Stop").click();
  await expect(transcript(page)).toContainText("Stopped");

  await button(page, "Retry").click();
  await expect(page.locator(".prose")).toHaveText("A second try.");

  model.will("Still going", gate().held);
  model.will("To the new wording.");
  await button(page, "Retry").click();
  await expect(page.locator(".prose")).toHaveText("Still going");
  await button(page, "Edit").click();
  await page.getByLabel("Edit the message").fill("Better wording");
  await page.keyboard.press("Enter");
  await expect(page.locator(".prose")).toHaveText("To the new wording.");
  await expect(page.getByRole("article")).toHaveCount(1);
  expect(model.requests.at(-1)).not.toContain("First wording");
});

test("a message typed mid-answer waits its turn, and can be edited", async ({ page, model }) => {
  const pause = gate();
  model.will("About the first.", pause.held);
  model.will("About the second.");
  await say(page, "One");
  await expect(transcript(page)).toContainText("About the first.");
  await say(page, "Two");
  await expect(transcript(page)).toContainText("Joins at the next step");
  pause.open();
  await expect(page.getByRole("article")).toHaveText([/One.*About the first/, /Two.*About the second/]);

  // The second message was logged before the first answer, which editing it must keep.
  model.will("About the third.");
  await button(page, "Edit").last().click();
  await page.getByLabel("Edit the message").fill("Three");
  await page.keyboard.press("Enter");
  const edited = [/One.*About the first/, /Three.*About the third/];
  await expect(page.getByRole("article")).toHaveText(edited);
  await page.reload();
  await expect(page.getByRole("article")).toHaveText(edited);
});

test("an approval and a question are answered in place", async ({ page, hearth, model }) => {
  await say(page, "/exec ask");
  model.will({ call: "remember", with: { text: "The gate code is 4711." } });
  model.will({ call: "remember", with: { text: "The cat is called Miso." } });
  model.will({ call: "ask_user", with: { question: "Anything else?", choices: ["Yes", "That is all"] } });
  model.will("Good night.");
  await say(page, "Note two things");

  const approval = page.getByRole("group", { name: "Hearth needs your yes" });
  await expect(approval).toContainText("The gate code is 4711.");
  await page.reload();
  await button(page, "Deny").click();
  await expect(approval).toContainText("The cat is called Miso.");
  await button(page, "Allow").click();
  await expect(page.getByRole("button", { name: /^remember/ })).toHaveText([/4711.*Not run/, /Miso.*Done/]);
  const { items } = await hearth.call<{ items: { text: string }[] }>("GET", "/memories/search?q=cat+gate+code");
  expect(items.map(({ text }) => text)).toEqual(["The cat is called Miso."]);

  await button(page, "That is all").click();
  await expect(transcript(page)).toContainText("Good night.");
  await expect(button(page, "That is all")).toBeHidden();
});

test("an answer shows its memories and its trace, until they are forgotten", async ({ page, hearth }) => {
  const { id } = await hearth.call<{ id: number }>("POST", "/memories", { text: "The boiler was serviced in March." });
  await say(page, "When was the boiler serviced?");
  await button(page, "Recalled 1 memory").click();
  await expect(transcript(page)).toContainText("serviced in March");
  await button(page, "Trace").first().click();
  await expect(page.getByRole("complementary", { name: "Trace" })).toContainText("1,200 in, 900 cached · 80 out");

  await hearth.call("DELETE", `/memories/${id}`);
  await expect(transcript(page)).not.toContainText("serviced in March");
});

test("a model's text stays text, and loads nothing", async ({ page, model }) => {
  const { origin } = new URL(model.url);
  model.will(
    `<img src="${origin}/a.png"> <b>bold</b> &lt;i&gt;\n\n[run](javascript:void(0)) [own](/api/export) ![chart](${origin}/b.png)`,
  );
  await say(page, "<i>mine</i>");
  await expect(transcript(page)).toContainText("<b>bold</b> <i>");
  await expect(transcript(page)).toContainText("<i>mine</i>");
  await expect(transcript(page).locator("img, b, i")).toHaveCount(0);
  await expect(transcript(page).getByRole("link")).toHaveAttribute("href", `${origin}/b.png`);
});

test("files go with a message, by paste, drop or choice", async ({ page, model }) => {
  await composer(page).evaluate((box) => {
    const carrying = (name: string, text: string) => {
      const data = new DataTransfer();
      data.items.add(new File([text], name));
      return data;
    };
    box.dispatchEvent(new ClipboardEvent("paste", { clipboardData: carrying("pasted.txt", "Eggs and flour"), bubbles: true }));
    box.dispatchEvent(new DragEvent("drop", { dataTransfer: carrying("dropped.md", "Milk and honey"), bubbles: true }));
  });
  await page.locator("input[type=file]").setInputFiles([
    { name: "photo.png", mimeType: "image/png", buffer: readFileSync("public/icon-192.png") },
    { name: "archive.zip", mimeType: "application/zip", buffer: Buffer.from([80, 75, 3, 4, 0, 255]) },
    { name: "blank.txt", mimeType: "text/plain", buffer: Buffer.alloc(0) },
  ]);
  await expect(page.getByRole("alert")).toContainText("blank.txt");
  await expect(button(page, "Send")).toBeDisabled();
  await button(page, "Remove blank.txt").click();
  await say(page, "Look");

  await expect(page.locator(".prose")).toHaveText("OK");
  await expect(page.getByAltText("photo.png")).toHaveJSProperty("naturalWidth", 192);
  for (const sent of ["Eggs and flour", "Milk and honey", "archive.zip", "data:image/"])
    expect(model.requests[0]).toContain(sent);
});

test("the picker sets the model, and /new moves on", async ({ page, model }) => {
  await button(page, "Model: maple").click();
  await page.getByRole("menuitemradio", { name: "birch" }).click();
  await say(page, "Hello");
  await expect(page.locator(".prose")).toHaveText("OK");
  expect(JSON.parse(model.requests[0]!)).toMatchObject({ model: "birch" });

  const old = page.url();
  await composer(page).fill("/ne");
  await expect(page.getByRole("option")).toHaveCount(1);
  await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");
  await expect(page).not.toHaveURL(old);
  await expect(page.getByRole("article")).toHaveCount(0);
  await page.goBack();
  await expect(composer(page)).toHaveValue("");
});

test("older messages load above, and move nothing", async ({ page, hearth }) => {
  const lines = Array.from({ length: 300 }, (_, i) => ({
    conversation: "long",
    role: i % 2 ? "assistant" : "user",
    time: new Date(1.7e12 + i * 1000),
    text: `Line ${i}.`,
  }));
  await page.goto(`/c/${await hearth.import(lines)}`);
  await expect(page.getByText("Line 299.")).toBeInViewport();
  await expect(page.getByText("Line 230.")).toHaveCount(0);
  await page.getByText("Line 262.").scrollIntoViewIfNeeded();
  await expect(page.getByText("Line 230.")).toBeAttached();
  await expect(page.getByText("Line 262.")).toBeInViewport();
  await button(page, "Go to the latest").click();
  await expect(page.getByText("Line 299.")).toBeInViewport();
});
