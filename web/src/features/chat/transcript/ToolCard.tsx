import { AppWindow, Ban, Check, ChevronRight, CircleHelp, Clock, LoaderCircle, X } from "lucide-react";
import { use, useState } from "react";
import { useFormat } from "@/i18n/format";
import { Button } from "@/ui/Button";
import type { ToolCall } from "../log/turns";
import { useText } from "../text";
import { Approval } from "./Approval";
import { ArgumentList } from "./ArgumentList";
import { argumentsOf } from "./arguments";
import { Attachment } from "./Attachment";
import { ChatContext } from "./context";

const marks = {
  pending: { icon: Clock, look: "text-soft" },
  running: { icon: LoaderCircle, look: "animate-spin text-ember" },
  ok: { icon: Check, look: "text-good" },
  error: { icon: X, look: "text-bad" },
  denied: { icon: Ban, look: "text-soft" },
  interrupted: { icon: CircleHelp, look: "text-warn" },
};
const verdicts = { allow: "allowed", deny: "youDenied", withdrawn: "withdrawn", expired: "expired" } as const;

/** One tool call, as the log has it. `output` is what it has written so far. */
export function ToolCard({ call, output }: { call: ToolCall; output?: string }) {
  const t = useText();
  const format = useFormat();
  const { verbose } = use(ChatContext);
  const [chosen, setChosen] = useState<boolean>();
  const result = call.result?.data;
  if (call.approval && !call.decision && !result) return <Approval approval={call.approval.data} />;

  const state = result?.outcome ?? (call.started ? "running" : "pending");
  const { icon: Mark, look } = marks[state];
  const open = chosen ?? (verbose || (!result && !!output));
  const text = result?.text ?? output;
  return (
    <div className="rounded-xl border bg-card text-sm">
      <button
        type="button"
        aria-expanded={open}
        onClick={() => setChosen(!open)}
        className="flex h-10 w-full items-center gap-2.5 rounded-xl px-3.5 text-start"
      >
        <Mark className={look} />
        <code className="max-w-1/2 shrink-0 truncate text-[13px] font-medium">{call.tool}</code>
        <span className="min-w-0 flex-1 truncate text-soft">{argumentsOf(call.arguments)[0]?.[1].slice(0, 200)}</span>
        <span className={state === "ok" ? "sr-only" : "shrink-0 text-xs text-soft"}>{t[state]}</span>
        {state === "ok" && <span className="shrink-0 text-xs text-soft tabular-nums">{format.millis(result?.millis ?? 0)}</span>}
        <ChevronRight className={`text-soft transition-transform ${open ? "rotate-90" : ""}`} />
      </button>
      {open && (
        <div className="flex flex-col gap-3 border-t p-3.5">
          <ArgumentList json={call.arguments} />
          {text && (
            // Reversed, it stays scrolled to its end as output arrives.
            <div
              role="group"
              aria-label={t.result}
              tabIndex={0}
              className={`flex max-h-64 overflow-y-auto rounded-lg bg-sunk ${result ? "flex-col" : "flex-col-reverse"}`}
            >
              <pre className="p-3 text-[12.5px] leading-relaxed wrap-anywhere whitespace-pre-wrap">{text}</pre>
            </div>
          )}
          {call.decision && <p className="text-xs text-soft">{t[verdicts[call.decision.data.verdict]]}</p>}
        </div>
      )}
    </div>
  );
}

/** What a call made for the person to see. It is never folded. */
export function Made({ call: { tool, result } }: { call: ToolCall }) {
  const t = useText();
  const { onSide } = use(ChatContext);
  const { files = [], images = [], outcome } = result?.data ?? {};
  const made = [...files, ...images.filter((image) => !files.some(({ blob }) => blob === image.blob))];
  return (
    <div className="flex flex-wrap items-end gap-2 empty:hidden">
      {made.map((attachment, i) => (
        <Attachment key={i} attachment={attachment} />
      ))}
      {tool === "preview_page" && outcome === "ok" && (
        <Button icon={AppWindow} onClick={() => onSide({ view: "preview" })}>
          {t.openPreview}
        </Button>
      )}
    </div>
  );
}
