import { type KeyboardEvent, type ReactNode, useEffect } from "react";

/** The option that an arrow key moves to, if the key is one. */
export function step(event: KeyboardEvent, active: number, length: number): number | undefined {
  const by = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  return by && length > 0 && !event.nativeEvent.isComposing ? (active + by + length) % length : undefined;
}

interface OptionsProps {
  /** An option's id is this, a hyphen and its index. */
  id: string;
  label: string;
  options: ReactNode[];
  active: number;
  onActive: (index: number) => void;
  onPick: (index: number) => void;
}

/** Suggestions for a text box, which keeps the focus and steers them. */
export function Options({ id, label, options, active, onActive, onPick }: OptionsProps) {
  useEffect(() => {
    document.getElementById(`${id}-${active}`)?.scrollIntoView({ block: "nearest" });
  }, [id, active]);
  return (
    <ul
      id={id}
      role="listbox"
      aria-label={label}
      className="max-h-[min(24rem,40dvh)] scroll-py-1.5 overflow-y-auto p-1.5 text-sm"
    >
      {options.map((option, i) => (
        <li
          key={i}
          id={`${id}-${i}`}
          role="option"
          aria-selected={i === active}
          onMouseMove={() => onActive(i)}
          onMouseDown={(event) => event.preventDefault()}
          onClick={() => onPick(i)}
          className="flex min-h-10 cursor-pointer items-center gap-3 rounded-lg px-3 py-1.5 aria-selected:bg-wash"
        >
          {option}
        </li>
      ))}
    </ul>
  );
}
