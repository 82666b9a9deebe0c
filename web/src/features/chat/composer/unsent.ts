import { useState } from "react";

/** The text being written in a conversation. It outlasts a reload and a look at another page, but not the tab or the login. */
export function useUnsent(conversation: string): [string, (text: string) => void] {
  const key = `hearth.unsent.${conversation}`;
  const [text, setText] = useState(() => sessionStorage.getItem(key) ?? "");
  function keep(next: string): void {
    setText(next);
    try {
      if (next) sessionStorage.setItem(key, next);
      else sessionStorage.removeItem(key);
    } catch {
      // Over the browser's quota. The text is still in the box.
    }
  }
  return [text, keep];
}
