import { type ComponentProps, type FormEvent, type ReactNode, useId } from "react";

/** A form that stays on the page. */
export function Form({ onSubmit, ...rest }: Omit<ComponentProps<"form">, "onSubmit"> & { onSubmit: () => void }) {
  const submit = (event: FormEvent) => {
    event.preventDefault();
    onSubmit();
  };
  return <form onSubmit={submit} {...rest} />;
}

interface FieldProps extends Omit<ComponentProps<"input">, "onChange"> {
  label: string;
  hint?: ReactNode;
  onChange: (value: string) => void;
}

export function Field({ label, hint, onChange, className = "", ...rest }: FieldProps) {
  const id = useId();
  return (
    <div className={`grid gap-1.5 ${className}`}>
      <label htmlFor={id} className="text-sm font-medium">
        {label}
      </label>
      <input
        id={id}
        className="control"
        aria-describedby={hint ? `${id}-hint` : undefined}
        onChange={(e) => onChange(e.target.value)}
        {...rest}
      />
      {hint && (
        <p id={`${id}-hint`} className="text-[13px] text-soft">
          {hint}
        </p>
      )}
    </div>
  );
}

export function Switch({
  label,
  on,
  disabled,
  onChange,
}: {
  label: string;
  on: boolean;
  disabled?: boolean;
  onChange: (on: boolean) => void;
}) {
  return (
    <button
      type="button"
      role="switch"
      aria-label={label}
      aria-checked={on}
      disabled={disabled}
      onClick={() => onChange(!on)}
      className="group h-6 w-10 shrink-0 rounded-full bg-edge p-0.5 transition-colors disabled:opacity-45 aria-checked:bg-ember"
    >
      <span className="block size-5 rounded-full bg-card shadow-card transition-transform group-aria-checked:translate-x-4" />
    </button>
  );
}

interface ChoiceProps<T> {
  label: string;
  value: T;
  choices: readonly (readonly [value: T, label: string])[];
  onChange: (value: T) => void;
}

export function Select({ label, value, choices, onChange }: ChoiceProps<string>) {
  const id = useId();
  return (
    <div className="grid gap-1.5">
      <label htmlFor={id} className="text-sm font-medium">
        {label}
      </label>
      <select id={id} className="control" value={value} onChange={(e) => onChange(e.target.value)}>
        {choices.map(([choice, text]) => (
          <option key={choice} value={choice}>
            {text}
          </option>
        ))}
      </select>
    </div>
  );
}

/** A few choices side by side. */
export function Segments<T extends string | number>({ label, value, choices, onChange }: ChoiceProps<T>) {
  const name = useId();
  return (
    <div role="radiogroup" aria-label={label} className="flex max-w-full max-sm:grow rounded-[10px] bg-wash/70 p-0.5 text-sm">
      {choices.map(([choice, text]) => (
        <label
          key={choice}
          className="relative flex min-h-8 flex-auto items-center justify-center rounded-lg px-3 text-center font-medium text-soft outline-ember hover:text-ink has-checked:bg-[light-dark(var(--color-card),var(--color-edge))] has-checked:text-ink has-checked:shadow-card has-focus-visible:outline-2"
        >
          <input
            type="radio"
            name={name}
            checked={choice === value}
            onChange={() => onChange(choice)}
            className="absolute inset-0 size-full cursor-pointer opacity-0"
          />
          {text}
        </label>
      ))}
    </div>
  );
}

/** Whether Enter means "go". While an input method is composing, it only picks a character. */
export const isEnter = (event: React.KeyboardEvent): boolean =>
  event.key === "Enter" && !event.shiftKey && !event.nativeEvent.isComposing && event.keyCode !== 229;
