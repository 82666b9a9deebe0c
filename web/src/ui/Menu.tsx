import * as Radix from "@radix-ui/react-dropdown-menu";
import { Check, type LucideIcon } from "lucide-react";
import type { ReactElement, ReactNode } from "react";

const item = "flex min-h-9 cursor-pointer items-center gap-2.5 rounded-lg px-2.5 py-1 outline-none data-highlighted:bg-wash";

/** A drop-down. It stays beside its trigger in the page, so that it works inside a modal too. */
export function Menu({
  trigger,
  align = "end",
  children,
}: {
  trigger: ReactElement;
  align?: "start" | "end";
  children: ReactNode;
}) {
  return (
    // A modal one would add a style element, which the content security policy forbids.
    <Radix.Root modal={false}>
      <Radix.Trigger asChild>{trigger}</Radix.Trigger>
      <Radix.Content
        align={align}
        sideOffset={6}
        collisionPadding={12}
        className="z-30 max-h-[min(32rem,var(--radix-dropdown-menu-content-available-height))] max-w-[calc(100vw-1.5rem)] min-w-48 animate-rise overflow-y-auto rounded-xl border bg-card p-1.5 text-sm font-normal text-ink shadow-float outline-none"
      >
        {children}
      </Radix.Content>
    </Radix.Root>
  );
}

export function MenuItem({
  icon: Icon,
  danger,
  onSelect,
  children,
}: {
  icon: LucideIcon;
  danger?: boolean;
  onSelect: () => void;
  children: ReactNode;
}) {
  return (
    <Radix.Item onSelect={onSelect} className={`${item} ${danger ? "text-bad" : ""}`}>
      <Icon className={danger ? "" : "text-soft"} />
      {children}
    </Radix.Item>
  );
}

interface MenuChoicesProps<T> {
  label: string;
  value: T;
  choices: readonly (readonly [value: T, label: string, note?: string])[];
  onChange: (value: T) => void;
}

export function MenuChoices<T extends string>({ label, value, choices, onChange }: MenuChoicesProps<T>) {
  return (
    <Radix.RadioGroup
      aria-label={label}
      value={value}
      onValueChange={(chosen) => onChange(chosen as T)}
      className="not-first:mt-1.5 not-first:border-t not-first:pt-1"
    >
      <Radix.Label className="px-2.5 py-1.5 text-xs font-medium text-soft">{label}</Radix.Label>
      <div className="max-h-48 overflow-y-auto">
        {choices.map(([choice, text, note]) => (
          <Radix.RadioItem key={choice} value={choice} textValue={text} className={item}>
            <span className="flex-1 truncate">{text}</span>
            {note && <span className="ps-4 text-xs text-soft">{note}</span>}
            <Check className={choice === value ? "text-ember" : "invisible"} />
          </Radix.RadioItem>
        ))}
      </div>
    </Radix.RadioGroup>
  );
}
