import { use } from "react";
import { Link } from "wouter";
import { LanguageContext, say } from "@/i18n";
import { Boundary } from "@/ui/Boundary";
import { Page, type PageEntry } from "@/ui/Page";
import { isSetting, usePages } from "./pages";
import { useText } from "./text";

const reveal = (tab: HTMLElement | null) => tab?.scrollIntoView({ inline: "center", block: "nearest" });

/** The heading and the tabs around a page of the settings. */
export function SettingsFrame({ page }: { page: PageEntry }) {
  const t = useText();
  const language = use(LanguageContext);
  return (
    <Page title={t.settings}>
      <nav
        aria-label={t.settings}
        className="-mx-4 -mt-3 flex shrink-0 gap-6 overflow-x-auto px-4 shadow-[inset_0_-1px] shadow-line [scrollbar-width:none] sm:mx-0 sm:px-0"
      >
        {usePages()
          .filter(isSetting)
          .map((tab) => (
            <Link
              key={tab.path}
              href={tab.path}
              ref={tab === page ? reveal : undefined}
              aria-current={tab === page ? "page" : undefined}
              className="border-b-2 border-transparent py-3 font-medium whitespace-nowrap text-soft -outline-offset-2 hover:text-ink aria-[current]:border-ember aria-[current]:text-ink"
            >
              {say(tab.title, language)}
            </Link>
          ))}
      </nav>
      <Boundary key={page.path} quiet>
        <page.view />
      </Boundary>
    </Page>
  );
}
