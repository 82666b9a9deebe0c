import { useMutation } from "@tanstack/react-query";
import { Activity, MessageCircleOff, SquarePen } from "lucide-react";
import { lazy, useMemo, useState, useSyncExternalStore } from "react";
import { Link } from "wouter";
import { navigate } from "wouter/use-browser-location";
import { refresh, Refusal } from "@/api/client";
import { useChange, useConversation } from "@/features/conversations/data";
import { useText as useConversationText } from "@/features/conversations/text";
import { ModelPicker } from "@/features/models/ModelPicker";
import { Boundary } from "@/ui/Boundary";
import { buttonClass, IconButton } from "@/ui/Button";
import { TopBar, useTitle } from "@/ui/Page";
import { Empty, Failure, Notice, Problem } from "@/ui/states";
import { send, sentFromThisTab, stop } from "./actions";
import { Composer } from "./composer/Composer";
import { type LogEvent, only } from "./log/events";
import { Log } from "./log/log";
import { isWorking, turnsOf } from "./log/turns";
import { useText } from "./text";
import { ChatContext } from "./transcript/context";
import { Transcript } from "./transcript/Transcript";

const Trace = lazy(() => import("@/features/trace/Trace"));

/** Keeps the rest of the app in step with what happens in a conversation. */
function react(event: LogEvent, earlier: readonly LogEvent[]): void {
  if (event.kind === "approval" || event.kind === "decision") void refresh("approvals");
  if (event.kind === "turn_complete" || event.kind === "say") void refresh("conversations"); // a command may have set options
  if (event.kind === "say" && event.data.open) {
    const asked = only(earlier, "input").find((e) => e.seq === event.data.input);
    if (asked && sentFromThisTab(asked.data)) navigate(`/c/${event.data.open}`);
  }
}

/** One conversation. Give it the id as its key, too. */
export function ChatPage({ id }: { id: string }) {
  const t = useText();
  const names = useConversationText();
  const [log] = useState(() => new Log(id, react));
  const state = useSyncExternalStore(log.subscribe, log.snapshot);
  const turns = useMemo(() => turnsOf(state.events ?? []), [state.events]);
  const conversation = useConversation(id).data;
  const change = useChange(id);
  const stopping = useMutation({ mutationFn: () => stop(id) });
  const [traced, setTraced] = useState<number | "newest">();
  const verbose = conversation?.options.verbose ?? false;
  const chat = useMemo(() => ({ id, verbose, onTrace: setTraced }), [id, verbose]);
  const title = conversation && (conversation.title || names.untitled);
  useTitle(title);

  if (state.error) return <Unavailable error={state.error} retry={log.resume} />;
  return (
    <div className="flex min-h-0 flex-1">
      <div className="flex min-w-0 flex-1 flex-col">
        <TopBar>
          <h1 className="min-w-0 flex-1 truncate px-2 font-medium">{title}</h1>
          <IconButton
            icon={Activity}
            label={t.trace}
            aria-pressed={traced !== undefined}
            onClick={() => setTraced(traced ? undefined : "newest")}
          />
          <IconButton icon={SquarePen} label={names.newChat} onClick={() => navigate("/")} className="md:hidden" />
        </TopBar>
        <ChatContext value={chat}>
          <Transcript log={log} state={state} turns={turns} />
        </ChatContext>
        <div className="mx-auto flex w-full max-w-3xl flex-col gap-2 px-2.5 pb-[max(0.625rem,env(safe-area-inset-bottom))] sm:px-3 sm:pb-5">
          {state.offline && <Notice tone="warn">{t.reconnecting}</Notice>}
          <Problem error={change.error ?? stopping.error} />
          <Composer
            conversation={id}
            onSend={(message) => send(id, message)}
            onStop={turns.some(isWorking) ? () => stopping.mutate() : undefined}
            picker={
              conversation && <ModelPicker options={conversation.options} onChange={(options) => change.mutate({ options })} />
            }
          />
        </div>
      </div>
      {traced !== undefined && (
        <Boundary quiet>
          <Trace id={id} turns={turns} chosen={traced} onClose={() => setTraced(undefined)} />
        </Boundary>
      )}
    </div>
  );
}

function Unavailable({ error, retry }: { error: Error; retry: () => void }) {
  const t = useText();
  const start = (
    <Link href="/" className={buttonClass("primary")}>
      {t.startNew}
    </Link>
  );
  return (
    <>
      <TopBar />
      {error instanceof Refusal && error.status === 404 ? (
        <Empty icon={MessageCircleOff} title={t.gone} action={start}>
          {t.goneWhy}
        </Empty>
      ) : (
        <Failure error={error} retry={retry} />
      )}
    </>
  );
}
