import { type ComponentProps, useImperativeHandle, useLayoutEffect, useRef } from "react";

interface TextBoxProps extends Omit<ComponentProps<"textarea">, "onChange"> {
  value: string;
  onChange: (value: string) => void;
}

/** A text area that grows with its text. */
export function TextBox({ value, onChange, className = "", ref, ...rest }: TextBoxProps) {
  const box = useRef<HTMLTextAreaElement>(null);
  useImperativeHandle(ref, () => box.current!);
  useLayoutEffect(() => {
    if (!box.current || CSS.supports("field-sizing", "content")) return;
    box.current.style.height = "auto";
    box.current.style.height = `${box.current.scrollHeight + 2}px`;
  }, [value]);
  return (
    <textarea
      ref={box}
      rows={1}
      dir="auto"
      value={value}
      onChange={(e) => onChange(e.target.value)}
      className={`block field-sizing-content w-full resize-none ${className}`}
      {...rest}
    />
  );
}
