import type { UseMutationResult } from "@tanstack/react-query";
import { type ReactNode, useLayoutEffect, useRef } from "react";
import { Button } from "./Button";
import { Form } from "./Field";
import { Problem } from "./states";
import { useCommonText } from "./text";

interface ModalProps {
  label: string;
  onClose: () => void;
  className: string;
  children: ReactNode;
}

/** The browser's own modal, open while it is mounted. Escape and a click outside close it. */
export function Modal({ label, onClose, className, children }: ModalProps) {
  const ref = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const dialog = ref.current;
    dialog?.showModal();
    return () => dialog?.close(); // which hands the focus back
  }, []);
  return (
    <dialog
      ref={ref}
      aria-label={label}
      onCancel={(event) => {
        event.preventDefault();
        event.stopPropagation();
        onClose();
      }}
      onMouseDown={(event) => event.target === ref.current && onClose()}
      className={`font-normal text-ink shadow-float outline-none backdrop:bg-shade ${className}`}
    >
      {children}
    </dialog>
  );
}

export function Dialog({ title, onClose, children }: { title: string; onClose: () => void; children: ReactNode }) {
  return (
    <Modal label={title} onClose={onClose} className="m-auto w-[min(28rem,100%-2rem)] animate-rise rounded-2xl border bg-card">
      <div className="grid gap-4 p-6">
        <h2 className="font-serif text-2xl wrap-anywhere">{title}</h2>
        {children}
      </div>
    </Modal>
  );
}

interface ConfirmProps {
  title: string;
  /** The words on the button that goes ahead. */
  verb: string;
  danger?: boolean;
  action: UseMutationResult<unknown, Error, void>;
  onClose: () => void;
  children: ReactNode;
}

/** A dialog that runs one action, and closes when it has worked. */
export function Confirm({ title, verb, danger, action, onClose, children }: ConfirmProps) {
  const t = useCommonText();
  return (
    <Dialog title={title} onClose={onClose}>
      <Form onSubmit={() => action.mutate(undefined, { onSuccess: onClose })} className="grid gap-4">
        {children}
        <Problem error={action.error} />
        <div className="mt-1 flex justify-end gap-2">
          <Button onClick={onClose}>{t.cancel}</Button>
          <Button type="submit" look={danger ? "danger" : "primary"} busy={action.isPending}>
            {verb}
          </Button>
        </div>
      </Form>
    </Dialog>
  );
}
