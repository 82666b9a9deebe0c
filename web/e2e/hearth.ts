import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect } from "@playwright/test";
import type { Schema } from "@/api/client";

const token = "owner-token-for-tests-0123456789";

/** The real program, serving a new data folder on a spare loopback port. */
export class Hearth {
  url = "";
  setupLink = "";
  readonly home = mkdtempSync(join(tmpdir(), "hearth-"));
  private process?: ChildProcess;

  constructor(private readonly settings: Record<string, string>) {}

  /** None of the machine's own keys or settings get in. */
  private get env() {
    const listen = this.url ? new URL(this.url).host : "127.0.0.1:0";
    const own = { HEARTH_HOME: this.home, HEARTH_MODELS: join(this.home, "models"), HEARTH_LISTEN: listen, HEARTH_TOKEN: token };
    return {
      ...own,
      PATH: process.env.PATH,
      HEARTH_BROWSER: process.env.CHROMIUM,
      HEARTH_DISCOVER: "false",
      HEARTH_EMBEDDINGS: "off",
      ...this.settings,
    };
  }

  /** Starts it, or starts it again at the same address. */
  async start(): Promise<void> {
    const child = (this.process = spawn(process.env.HEARTH_BINARY!, ["serve", "--json"], { env: this.env }));
    let log = "";
    child.stderr.on("data", (chunk) => (log += chunk));
    const exited = once(child, "exit").then(() => Promise.reject(new Error(`hearth serve ended: ${log}`)));
    const [printed] = (await Promise.race([once(child.stdout, "data"), exited])) as [Buffer];
    const ready = JSON.parse(String(printed)) as { url: string; setup_link: string };
    this.url ||= ready.url;
    this.setupLink = ready.setup_link;
  }

  async kill(): Promise<void> {
    if (this.process?.kill("SIGKILL")) await once(this.process, "exit");
  }

  async remove(): Promise<void> {
    await this.kill();
    rmSync(this.home, { recursive: true });
  }

  /** Calls the API as the owner. */
  async call<T>(method: string, path: string, body?: object): Promise<T> {
    const headers = { Authorization: `Bearer ${token}`, "Content-Type": "application/json" };
    const response = await fetch(`${this.url}/api${path}`, { method, headers, body: JSON.stringify(body) });
    const reply = await response.text();
    if (!response.ok) throw new Error(`${method} ${path}: ${reply}`);
    return JSON.parse(reply || "null") as T;
  }

  /** Starts a conversation, runs a turn for each message, and returns its id. */
  async converse(title: string, ...messages: string[]): Promise<string> {
    const { id } = await this.call<Schema["Conversation"]>("POST", "/conversations", { title });
    for (const text of messages) await this.call("POST", `/conversations/${id}/messages?wait=true`, { text });
    return id;
  }

  /** Sends a file to a conversation, and returns it as an attachment. */
  async upload(conversation: string, name: string, body: string | Uint8Array<ArrayBuffer>): Promise<Schema["Attachment"]> {
    const headers = { Authorization: `Bearer ${token}`, "Content-Type": "application/octet-stream" };
    const response = await fetch(`${this.url}/api/files?${new URLSearchParams({ conversation, name })}`, {
      method: "POST",
      headers,
      body,
    });
    if (!response.ok) throw new Error(`${name}: ${await response.text()}`);
    return (await response.json()) as Schema["Attachment"];
  }

  /** Allows the call that waits, and returns when its turn has ended. */
  async allow(conversation: string): Promise<void> {
    const { items } = await this.call<Schema["ListPendingApproval"]>("GET", "/approvals");
    await this.call("POST", `/approvals/${items.find((each) => each.conversation === conversation)?.id}`, { decision: "allow" });
    const newest = async () =>
      (await this.call<Schema["ListEvent"]>("GET", `/conversations/${conversation}/log?limit=1`)).items[0]?.kind;
    await expect.poll(newest).toBe("turn_complete");
  }

  /** Imports the lines of a transcript, and returns the id of the newest conversation. */
  async import(lines: object[]): Promise<string> {
    const file = join(this.home, "transcript.jsonl");
    writeFileSync(file, lines.map((line) => JSON.stringify(line)).join("\n"));
    execFileSync(process.env.HEARTH_BINARY!, ["import", file], { env: this.env });
    return (await this.call<{ items: Schema["Conversation"][] }>("GET", "/conversations")).items[0]!.id;
  }
}
