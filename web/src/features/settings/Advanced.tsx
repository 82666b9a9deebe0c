import { SearchX } from "lucide-react";
import { useState } from "react";
import { Field } from "@/ui/Field";
import { Card, Section } from "@/ui/Page";
import { Empty, Loaded } from "@/ui/states";
import { type Setting, useSettings } from "./data";
import { SettingRow } from "./SettingRow";
import { useText } from "./text";

const sectionOf = ({ key }: Setting): string => (key.includes(".") ? key.slice(0, key.indexOf(".")) : "");

/** Every setting that the server declares, so that a new one needs no work here. */
export default function Advanced() {
  const t = useText();
  const [filter, setFilter] = useState("");
  const words = filter.toLowerCase().split(/\s+/);
  const matches = ({ key, doc }: Setting) => words.every((word) => `${key} ${doc}`.toLowerCase().includes(word));
  return (
    <>
      <Field label={t.filter} hint={t.advancedLead} type="search" value={filter} onChange={setFilter} />
      <Loaded query={useSettings()}>
        {(all) => {
          const shown = all.filter(matches);
          if (shown.length === 0) {
            return (
              <Empty icon={SearchX} title={t.noMatch}>
                {t.noMatchWhy}
              </Empty>
            );
          }
          return [...new Set(shown.map(sectionOf))].sort().map((name) => (
            <Section key={name} title={name || "Hearth"}>
              <Card>
                {shown.map((setting) => sectionOf(setting) === name && <SettingRow key={setting.key} setting={setting} />)}
              </Card>
            </Section>
          ));
        }}
      </Loaded>
    </>
  );
}
