import { Download } from "lucide-react";
import { useIsOwner } from "@/api/session";
import { buttonClass } from "@/ui/Button";
import { Segments } from "@/ui/Field";
import { Card, Row, Section } from "@/ui/Page";
import { language, theme, usePreference } from "@/ui/preference";
import { SettingNamed } from "./SettingRow";
import { useText } from "./text";
import { zones } from "./zones";

export default function General() {
  const t = useText();
  const themes = (["system", "light", "dark"] as const).map((name) => [name, t[name]] as const);
  const languages = [
    ["system", t.system],
    ["en", "English"],
    ["zh-Hans", "简体中文"],
    ["zh-Hant", "繁體中文"],
  ] as const;
  return (
    <>
      <Section title={t.appearance} lead={t.appearanceLead}>
        <Card>
          <Row title={t.theme}>
            <Segments label={t.theme} value={usePreference(theme)} choices={themes} onChange={theme.set} />
          </Row>
          <Row title={t.language}>
            <Segments label={t.language} value={usePreference(language)} choices={languages} onChange={language.set} />
          </Row>
        </Card>
      </Section>
      {useIsOwner() && (
        <Section title={t.household}>
          <Card>
            <SettingNamed name="timezone" title={t.timezone} detail={t.timezoneWhy} unset={t.machineZone} choices={zones()} />
          </Card>
        </Section>
      )}
      <Section title={t.data}>
        <Card>
          <Row title={t.export} detail={t.exportWhy}>
            <a href="/api/export" className={buttonClass()}>
              <Download />
              {t.download}
            </a>
          </Row>
        </Card>
      </Section>
    </>
  );
}
