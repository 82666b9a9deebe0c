import { useMutation } from "@tanstack/react-query";
import type { LucideIcon } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Button, IconButton } from "./Button";
import { Confirm } from "./Dialog";

interface AskProps {
  /** The words on both buttons. */
  verb: string;
  title: string;
  /** Makes the first button an icon. */
  icon?: LucideIcon;
  run: () => Promise<unknown>;
  /** What will be lost. */
  children: ReactNode;
}

/** A button that asks before it does something that cannot be taken back. */
export function Ask({ verb, title, icon, run, children }: AskProps) {
  const [asking, setAsking] = useState(false);
  const action = useMutation({ mutationFn: run });
  function open(): void {
    action.reset();
    setAsking(true);
  }
  return (
    <>
      {icon ? (
        <IconButton small icon={icon} label={verb} onClick={open} />
      ) : (
        <Button small onClick={open}>
          {verb}
        </Button>
      )}
      {asking && (
        <Confirm title={title} verb={verb} danger action={action} onClose={() => setAsking(false)}>
          <div className="grid gap-3 wrap-anywhere text-soft">{children}</div>
        </Confirm>
      )}
    </>
  );
}
