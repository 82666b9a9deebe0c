import { Check, Copy } from "lucide-react";
import { useState } from "react";
import { IconButton } from "./Button";
import { useCommonText } from "./text";

async function copy(text: string): Promise<void> {
  if (isSecureContext) return navigator.clipboard.writeText(text);
  // Over plain HTTP on a home network there is no navigator.clipboard.
  const fill = (event: ClipboardEvent) => {
    event.clipboardData?.setData("text/plain", text);
    event.preventDefault();
  };
  document.addEventListener("copy", fill, { once: true });
  document.execCommand("copy");
}

export function CopyButton({ text }: { text: string }) {
  const t = useCommonText();
  const [copied, setCopied] = useState(false);
  const confirm = () => {
    setCopied(true);
    setTimeout(() => setCopied(false), 1500);
  };
  return (
    <IconButton
      small
      icon={copied ? Check : Copy}
      label={copied ? t.copied : t.copy}
      onClick={() => void copy(text).then(confirm)}
    />
  );
}

/** One line to copy: a command, an address or a token. */
export function CopyLine({ text }: { text: string }) {
  return (
    <div className="flex items-center gap-2 rounded-lg border bg-sunk py-1 ps-3 pe-1">
      <code className="min-w-0 flex-1 py-1 text-[13px] wrap-anywhere whitespace-pre-wrap">{text}</code>
      <CopyButton text={text} />
    </div>
  );
}
