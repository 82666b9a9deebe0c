import { useMutation, type UseMutationResult, useQuery } from "@tanstack/react-query";
import { Download } from "lucide-react";
import { useEffect, useEffectEvent, useState } from "react";
import { api, ok, refresh, type Schema } from "@/api/client";
import { useFormat } from "@/i18n/format";
import { Button, Spinner } from "@/ui/Button";
import { CopyLine } from "@/ui/Copy";
import { Bar } from "@/ui/figures";
import { Badge, Loaded, Notice, Problem } from "@/ui/states";
import { useText } from "./text";

type Setup = Schema["ModelSetup"];

/** Downloads a model that suits the machine. The server then makes it the one that answers. */
export function LocalModel({ onDone }: { onDone: () => void }) {
  const query = useQuery({
    queryKey: ["local"],
    queryFn: () => ok(api.GET("/api/local")),
    refetchInterval: ({ state }) => (state.data?.state === "downloading" ? 500 : 5000), // llama-server may be installed meanwhile
  });
  const start = useMutation({
    mutationFn: (body: Schema["DownloadConsent"]) => ok(api.POST("/api/local", { body })),
    onSuccess: () => refresh("local"),
  });
  const finished = start.isSuccess && query.data?.state === "ready";
  const finish = useEffectEvent(() => void refresh("models", "settings").then(onDone));
  useEffect(() => {
    if (finished) finish();
  }, [finished]);
  return (
    <Loaded query={query}>
      {(setup) =>
        setup.state === "downloading" ? <Progress setup={setup} onCancel={start.reset} /> : <Offer setup={setup} start={start} />
      }
    </Loaded>
  );
}

function Offer({ setup, start }: { setup: Setup; start: UseMutationResult<Setup, Error, Schema["DownloadConsent"]> }) {
  const t = useText();
  const [model, setModel] = useState(setup.model ?? setup.recommended);
  const { program } = setup;
  const stuck = !program.found && !program.downloadable;
  const ready = program.found && setup.choices.some(({ name, downloaded }) => name === model && downloaded);
  return (
    <div className="grid gap-4">
      <p className="text-sm text-soft">{t.localLead}</p>
      <div role="radiogroup" aria-label={t.model} className="grid gap-2">
        {setup.choices.map((choice) => (
          <Choice
            key={choice.name}
            choice={choice}
            best={choice.name === setup.recommended}
            chosen={choice.name === model}
            onChoose={() => setModel(choice.name)}
          />
        ))}
      </div>
      {!program.found && <p className="text-[13px] text-soft">{stuck ? t.installProgram : t.alsoProgram}</p>}
      {!program.found && (stuck || setup.error) && <CopyLine text={program.install_command} />}
      {setup.error && <Notice tone="bad">{setup.error}</Notice>}
      <Problem error={start.error} />
      <Button
        look="primary"
        icon={ready ? undefined : Download}
        disabled={stuck}
        busy={start.isPending}
        onClick={() => start.mutate({ model, program: !program.found })}
      >
        {ready ? t.useLocal : t.download}
      </Button>
    </div>
  );
}

interface ChoiceProps {
  choice: Schema["ModelChoice"];
  best: boolean;
  chosen: boolean;
  onChoose: () => void;
}

function Choice({ choice, best, chosen, onChoose }: ChoiceProps) {
  const t = useText();
  const format = useFormat();
  const facts = [
    choice.downloaded ? t.downloaded : choice.size > 0 && format.bytes(choice.size),
    choice.license,
    !choice.fits && t.needs(format.bytes(choice.needs)),
  ];
  return (
    <label className="flex cursor-pointer items-center gap-3 rounded-xl border px-3.5 py-2.5 hover:bg-sunk has-checked:border-ember">
      <input type="radio" name="local-model" className="size-4 shrink-0" checked={chosen} onChange={onChoose} />
      <span className="min-w-0 flex-1 wrap-anywhere *:block">
        <span className="font-medium">{choice.label}</span>
        <span className="text-[13px] text-soft">{facts.filter(Boolean).join(" · ")}</span>
      </span>
      {best && <Badge tone="good">{t.best}</Badge>}
    </label>
  );
}

function Progress({ setup: { step = "model", done, total }, onCancel }: { setup: Setup; onCancel: () => void }) {
  const cancel = useMutation({
    mutationFn: () => ok(api.DELETE("/api/local")),
    onMutate: onCancel,
    onSuccess: () => refresh("local"),
  });
  const t = useText();
  const format = useFormat();
  return (
    <div className="grid gap-3 py-2">
      <p className="flex items-center gap-2.5">
        <Spinner />
        <span role="status" className="flex-1 font-medium">
          {t[`${step}Step`]}
        </span>
        {total > 0 && <span className="text-sm text-soft tabular-nums">{`${format.bytes(done)} / ${format.bytes(total)}`}</span>}
      </p>
      {total > 0 && <Bar share={done / total} />}
      <div className="flex items-center justify-between gap-4">
        <p className="text-[13px] text-soft">{t.goesOn}</p>
        <Button small busy={cancel.isPending} onClick={() => cancel.mutate()}>
          {t.pause}
        </Button>
      </div>
      <Problem error={cancel.error} />
    </div>
  );
}
