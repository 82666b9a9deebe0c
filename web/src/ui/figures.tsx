/** A few headline numbers. */
export function Figures({ figures, small }: { figures: [label: string, value: string][]; small?: boolean }) {
  return (
    <dl className={`grid grid-cols-2 gap-px overflow-hidden rounded-2xl border bg-line ${small ? "" : "lg:grid-cols-4"}`}>
      {figures.map(([label, value]) => (
        <div key={label} className={`bg-card ${small ? "px-3.5 py-2.5" : "px-5 py-4"}`}>
          <dt className={`text-soft ${small ? "text-xs" : "text-sm"}`}>{label}</dt>
          <dd className={`mt-1 font-serif leading-tight ${small ? "text-xl" : "text-3xl"}`}>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

/** A share from 0 to 1, as a bar that may begin at `from`. It repeats a number that stands beside it. */
export function Bar({ share, from = 0, fill = "bg-ember" }: { share: number; from?: number; fill?: string }) {
  const part = (n: number) => `${100 * Math.min(Math.max(n || 0, 0), 1)}%`;
  return (
    <div aria-hidden className="flex h-1.5 overflow-hidden rounded-full bg-wash">
      <div style={{ width: part(from) }} />
      {share > 0 && <div className={`min-w-1.5 shrink-0 rounded-full ${fill}`} style={{ width: part(share) }} />}
    </div>
  );
}
