import { Bookmark, Globe, History, ListChecks } from "lucide-react";
import { useRef, useState } from "react";
import { Link } from "wouter";
import { navigate } from "wouter/use-browser-location";
import { refresh, type Schema } from "@/api/client";
import { useIsOwner } from "@/api/session";
import { useModels } from "@/features/models/data";
import { ModelPicker } from "@/features/models/ModelPicker";
import { buttonClass } from "@/ui/Button";
import { Logo } from "@/ui/Logo";
import { TopBar, useTitle } from "@/ui/Page";
import { Notice } from "@/ui/states";
import { create } from "./actions";
import { Composer, type ComposerHandle } from "./composer/Composer";
import { useText } from "./text";

const starters = [
  [Bookmark, "remember"],
  [History, "recall"],
  [Globe, "read"],
  [ListChecks, "plan"],
] as const;

/** The empty chat. A conversation is made only when there is something to put in it. */
export function NewChat() {
  const t = useText();
  const [hour] = useState(() => new Date().getHours());
  const [options, setOptions] = useState<Schema["Options"]>({});
  const composer = useRef<ComposerHandle>(null);
  const made = useRef<string>(undefined); // kept, so that a send that fails and is tried again makes no second one
  const noModel = useModels().data?.main.name === "";
  const choose = useIsOwner() && (
    <Link href="/settings/models" className={buttonClass("plain", true)}>
      {t.chooseModel}
    </Link>
  );
  useTitle(undefined);

  function onSent(): void {
    void refresh("conversations");
    navigate(`/c/${made.current}`);
  }

  return (
    <>
      <TopBar />
      <div className="mx-auto flex min-h-0 w-full max-w-3xl flex-1 flex-col gap-3 px-2.5 pb-[max(0.625rem,env(safe-area-inset-bottom))] sm:justify-center sm:gap-5 sm:px-8 sm:pb-[16dvh]">
        <div className="flex min-h-0 flex-col items-center justify-center overflow-hidden text-center max-sm:flex-1 sm:mb-4">
          <Logo className="mb-5 size-11" />
          <h1 className="font-serif text-[2.5rem] leading-tight tracking-tight sm:text-5xl">
            {hour < 4 || hour >= 18 ? t.evening : hour < 12 ? t.morning : t.afternoon}
          </h1>
          <p className="mt-2 text-lg text-soft">{t.invitation}</p>
        </div>
        {noModel && (
          <Notice tone="warn" action={choose}>
            {t.noModel}
          </Notice>
        )}
        <Composer
          ref={composer}
          conversation="new"
          open={async () => (made.current ??= (await create(options)).id)}
          onSent={onSent}
          picker={<ModelPicker options={options} onChange={setOptions} />}
        />
        <div className="flex flex-wrap justify-center gap-2 max-sm:hidden">
          {starters.map(([Icon, name]) => (
            <button
              key={name}
              type="button"
              onClick={() => composer.current?.start(t[`${name}Start`])}
              className="flex h-9 items-center gap-2 rounded-full border px-3.5 text-sm text-soft transition-colors hover:bg-sunk hover:text-ink"
            >
              <Icon />
              {t[`${name}Label`]}
            </button>
          ))}
        </div>
      </div>
    </>
  );
}
