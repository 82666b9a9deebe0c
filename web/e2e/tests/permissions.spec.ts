import { button, confirm, expect, link, test } from "../fixtures";

test("a rule makes a call ask, which is answered here and then audited", async ({ page, hearth, model }) => {
  await page.goto("/permissions/rules");
  await button(page, "New rule").click();
  await page.getByLabel("Name", { exact: true }).fill("careful");
  await page.getByLabel("Add a tool").selectOption("remember");
  await page.getByLabel("Add a tool").selectOption("documents");
  await confirm(page, "Save");
  await expect(page.getByText("remember, documents")).toBeVisible();

  model.will({ call: "remember", with: { text: "The cat is called Miso." } });
  await hearth.converse("The cat", "Note her name");
  await link(page, "Approvals").click();
  const approval = page.getByRole("group", { name: "Hearth needs your yes" });
  await expect(approval).toContainText(/careful.*The cat.*Miso/);
  await expect(button(page, "Always allow")).toHaveCount(0);
  await button(page, "Allow").click();
  await expect(page.getByText("Nothing is waiting")).toBeVisible();
  await expect.poll(() => model.requests.length).toBe(2);
  await link(page, "Audit trail").click();
  await expect(link(page, /^remember/)).toContainText(/Done.*allowed when asked/);

  await link(page, "Rules").click();
  await button(page, "Delete").click();
  await confirm(page, "Delete");
  await expect(page.getByText("With no rule")).toBeVisible();
});
