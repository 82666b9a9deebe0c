export function LocalModel(_: { onDone: () => void }) {
  return null;
}
