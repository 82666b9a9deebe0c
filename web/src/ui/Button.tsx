import { LoaderCircle, type LucideIcon } from "lucide-react";
import type { ComponentProps } from "react";

const looks = {
  primary: "bg-ember text-on-ember hover:brightness-110",
  plain: "border border-edge bg-card hover:bg-sunk",
  quiet: "text-soft hover:bg-wash hover:text-ink aria-expanded:bg-wash aria-pressed:bg-wash aria-pressed:text-ink",
  danger: "bg-bad text-on-ember hover:brightness-110",
};
const base =
  "inline-flex shrink-0 items-center justify-center transition-colors disabled:pointer-events-none disabled:opacity-45";

type Look = keyof typeof looks;

/** The classes of a button, for a link that should look like one. */
export const buttonClass = (look: Look = "plain", small = false): string =>
  `${base} ${looks[look]} gap-2 rounded-lg font-medium whitespace-nowrap ${small ? "h-8 px-3 text-sm" : "h-10 px-4"}`;

interface ButtonProps extends ComponentProps<"button"> {
  look?: Look;
  small?: boolean;
  icon?: LucideIcon;
  busy?: boolean;
}

export function Button({ look, small, icon: Icon, busy, disabled, className = "", children, ...rest }: ButtonProps) {
  return (
    <button type="button" className={`${buttonClass(look, small)} ${className}`} disabled={disabled || busy} {...rest}>
      {busy ? <Spinner /> : Icon && <Icon />}
      {children}
    </button>
  );
}

interface IconButtonProps extends ComponentProps<"button"> {
  icon: LucideIcon;
  label: string;
  look?: Look;
  small?: boolean;
}

export function IconButton({ icon: Icon, label, look = "quiet", small, className = "", ...rest }: IconButtonProps) {
  const size = small ? "size-8 text-sm" : "size-9 text-[17px] pointer-coarse:size-10";
  const shape = look === "quiet" ? "rounded-lg" : "rounded-full";
  return (
    <button
      type="button"
      aria-label={label}
      title={label}
      className={`${base} ${looks[look]} ${size} ${shape} ${className}`}
      {...rest}
    >
      <Icon />
    </button>
  );
}

export const Spinner = () => <LoaderCircle className="animate-spin" />;
