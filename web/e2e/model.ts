import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";

/** A piece of a scripted reply: words, thinking, a tool call, a refusal, or a promise to wait for. */
export type Piece = string | { think: string } | { call: string; with: object } | { status: number } | Promise<unknown>;

/** A call of a tool that is not in every request. */
export const found = (name: string, given: object): Piece => ({ call: "use_tool", with: { name, arguments: given } });

/** A point in a reply at which the model holds until the test lets it go on. */
export function gate(): { held: Promise<void>; open: () => void } {
  let open = () => {};
  const held = new Promise<void>((resolve) => (open = resolve));
  return { held, open };
}

/** A scripted server of OpenAI's chat completions, on a spare loopback port. */
export class Model {
  static readonly key = "sk-scripted-0123456789abcdef";
  /** The body of each request for a reply. */
  readonly requests: string[] = [];
  /** What the lite model answers to everything. */
  lite = "OK";
  private readonly script: Piece[][] = [];
  private readonly server = createServer((request, response) => void this.serve(request, response));

  get url(): string {
    return `http://127.0.0.1:${(this.server.address() as AddressInfo).port}/v1`;
  }

  /** The address of a web page, for the tools to visit. */
  get site(): URL {
    return new URL("/site/", this.url);
  }

  async start(): Promise<void> {
    await once(this.server.listen(0, "127.0.0.1"), "listening");
  }

  stop(): void {
    this.server.close().closeAllConnections();
  }

  /** Adds one reply to the script. Past its end, the model says "OK". */
  will(...pieces: Piece[]): void {
    this.script.push(pieces);
  }

  private async serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const json = (status: number, body: object) =>
      void response.writeHead(status, { "Content-Type": "application/json" }).end(JSON.stringify(body));
    if (request.url?.startsWith("/site/"))
      return void response
        .writeHead(200, { "Content-Type": "text/html" })
        .end("<title>The bakery</title><h1>Open until six</h1>");
    if (request.headers.authorization !== `Bearer ${Model.key}`)
      return json(401, { error: { message: "Incorrect API key provided." } });
    if (request.url === "/v1/models") return json(200, { data: [{ id: "maple" }, { id: "birch" }, { id: "lite" }] });
    if (request.url !== "/v1/chat/completions") return json(404, { error: { message: "No such route." } });

    const body = await text(request);
    const background = (JSON.parse(body) as { model: string }).model === "lite";
    if (!background) this.requests.push(body);
    const pieces = background ? [this.lite] : (this.script.shift() ?? ["OK"]);
    const send = (chunk: object) => response.write(`data: ${JSON.stringify(chunk)}\n\n`);
    const delta = (delta: object) => send({ choices: [{ index: 0, delta }] });
    response.setHeader("Content-Type", "text/event-stream");
    for (const [index, piece] of pieces.entries()) {
      if (typeof piece === "string") delta({ content: piece });
      else if (piece instanceof Promise) await piece;
      else if ("status" in piece) return json(piece.status, { error: { message: "The script refuses this." } });
      else if ("think" in piece) delta({ reasoning_content: piece.think });
      else
        delta({
          tool_calls: [
            {
              index,
              id: `call_${this.requests.length}_${index}`,
              type: "function",
              function: { name: piece.call, arguments: JSON.stringify(piece.with) },
            },
          ],
        });
    }
    const usage = { prompt_tokens: 1200, completion_tokens: 80, prompt_tokens_details: { cached_tokens: 900 } };
    send({ choices: [{ index: 0, delta: {}, finish_reason: "stop" }], usage });
    response.end("data: [DONE]\n\n");
  }
}
