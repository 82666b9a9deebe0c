import { useQuery } from "@tanstack/react-query";
import { SquareTerminal } from "lucide-react";
import type { ReactNode } from "react";
import { api, byId, ok, refresh, type Schema } from "@/api/client";
import { only } from "@/features/chat/log/events";
import { callsOf, type Turn } from "@/features/chat/log/turns";
import { useText as useChatText } from "@/features/chat/text";
import { argumentsOf, reveal } from "@/features/chat/transcript/arguments";
import { RowAction } from "@/ui/lists";
import { Badge, Empty, Problem } from "@/ui/states";
import { useText } from "./text";

/** The tools that run something, each with its prompt. */
const prompts = new Map([
  ["shell", "$"],
  ["python", ">>>"],
  ["javascript", ">"],
  ["install_packages", "+"],
]);

/** The model may have spelled the argument otherwise, or put it after others. */
function commandOf(json: string): string {
  const given = argumentsOf(json);
  return given.find(([name]) => name === "command" || name === "code")?.[1] ?? given.map(([, value]) => value).join(" ");
}

/** The commands of the loaded turns, and below them the background jobs. */
export function Terminal({ id, turns, output }: { id: string; turns: Turn[]; output: Record<string, string> }) {
  const t = useText();
  const states = useChatText();
  const jobs = useQuery({
    queryKey: ["jobs", id],
    queryFn: () => ok(api.GET("/api/conversations/{id}/jobs", byId(id))),
    refetchInterval: 1500,
  });
  const calls = turns
    .flatMap((turn) => only(turn.events, "reply").flatMap((reply) => callsOf(turn, reply)))
    .filter(({ tool, started }) => started && prompts.has(tool));
  return (
    <>
      <Problem error={jobs.error} />
      {calls.length === 0 && !jobs.data?.items.length ? (
        <Empty icon={SquareTerminal} title={t.noCommands}>
          {t.noCommandsWhy}
        </Empty>
      ) : (
        // Reversed, it stays scrolled to its end as output arrives.
        <div
          role="group"
          aria-label={t.terminal}
          tabIndex={0}
          className="flex flex-col-reverse overflow-y-auto rounded-xl border bg-card"
        >
          <div className="divide-y">
            {calls.map(({ id, tool, arguments: json, started, result }) => (
              <Run
                key={started?.seq}
                prompt={prompts.get(tool)}
                command={commandOf(json)}
                output={result?.data.text ?? output[id]}
              >
                {result?.data.outcome !== "ok" && (
                  <Badge tone={result ? "bad" : "warn"}>{states[result?.data.outcome ?? "running"]}</Badge>
                )}
              </Run>
            ))}
            {jobs.data?.items.map((job) => (
              <Job key={job.id} conversation={id} job={job} />
            ))}
          </div>
        </div>
      )}
    </>
  );
}

function Job({ conversation, job: { id, command, output, running, ending } }: { conversation: string; job: Schema["Job"] }) {
  const t = useText();
  const params = { path: { id: conversation, job: id } };
  const stop = () => ok(api.POST("/api/conversations/{id}/jobs/{job}/stop", { params })).then(() => refresh("jobs"));
  return (
    <Run prompt="&" command={reveal(command)} output={[output.trimEnd(), ending].filter(Boolean).join("\n")}>
      <Badge tone={running ? "good" : "plain"}>{running ? t.inBackground : t.ended}</Badge>
      {running && <RowAction run={stop}>{t.stopJob}</RowAction>}
    </Run>
  );
}

function Run({ prompt, command, output, children }: { prompt?: string; command: string; output?: string; children: ReactNode }) {
  const text = "text-[12.5px] leading-relaxed wrap-anywhere whitespace-pre-wrap";
  return (
    <div className="flex flex-wrap items-center gap-x-2 gap-y-1 p-3.5">
      <pre className={`min-w-0 flex-1 basis-48 font-medium ${text}`}>
        <span aria-hidden className="text-ember select-none">
          {prompt}{" "}
        </span>
        {command}
      </pre>
      {children}
      {output && <pre className={`basis-full text-soft ${text}`}>{output.trimEnd()}</pre>}
    </div>
  );
}
