import { useMutation } from "@tanstack/react-query";
import { Download, Upload } from "lucide-react";
import { useRef } from "react";
import { api, ok, refresh, type Schema, withFile } from "@/api/client";
import { Button, buttonClass } from "@/ui/Button";
import { CopyLine } from "@/ui/Copy";
import { Card, Row } from "@/ui/Page";
import { Notice, Problem } from "@/ui/states";
import { useCommonText } from "@/ui/text";
import { useText } from "./text";

const example = '{"conversation": "trip", "role": "user", "time": "2026-05-08T13:56:00Z", "text": "We land on Friday."}';

export default function Transfer() {
  const t = useText();
  const chooser = useRef<HTMLInputElement>(null);
  const upload = useMutation({
    mutationFn: (file: File) => ok(api.POST("/api/import", withFile(file))),
    onSettled: () => refresh("conversations", "memories"),
  });
  return (
    <Card>
      <Row title={t.import} detail={t.importWhy}>
        <Button icon={Upload} busy={upload.isPending} onClick={() => chooser.current?.click()}>
          {t.choose}
        </Button>
        <input
          ref={chooser}
          type="file"
          hidden
          onChange={({ target }) => {
            if (target.files?.[0]) upload.mutate(target.files[0]);
            target.value = "";
          }}
        />
        <div className="grid basis-full gap-2">
          <CopyLine text={example} />
          <Problem error={upload.error} />
          {upload.data && <Report report={upload.data} />}
        </div>
      </Row>
      <Row title={t.export} detail={t.exportWhy}>
        <a href="/api/export" download className={buttonClass()}>
          <Download />
          {useCommonText().download}
        </a>
      </Row>
    </Card>
  );
}

function Report({ report }: { report: Schema["ImportReport"] }) {
  const t = useText();
  const counts = (["known", "forgotten", "skipped"] as const).flatMap((name) => (report[name] > 0 ? t[name](report[name]) : []));
  const lines = [[t.added(report.added), ...counts].join(" "), ...report.problems, report.warning];
  return <Notice tone={report.skipped > 0 || report.warning ? "warn" : "good"}>{lines.filter(Boolean).join("\n")}</Notice>;
}
