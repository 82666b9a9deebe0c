import { useSyncExternalStore } from "react";

/** A choice that this browser keeps, and that all its tabs follow. */
export interface Preference<T> {
  get: () => T;
  set: (value: T) => void;
  subscribe: (changed: () => void) => () => void;
}

/** Declares a preference. The first of its choices is the default. */
export function preference<const T extends string>(name: string, choices: readonly [T, ...T[]]): Preference<T> {
  const key = `hearth.${name}`;
  return {
    get: () => choices.find((choice) => choice === localStorage.getItem(key)) ?? choices[0],
    set(value) {
      localStorage.setItem(key, value);
      dispatchEvent(new StorageEvent("storage", { key })); // the browser tells only the other tabs
    },
    subscribe(changed) {
      addEventListener("storage", changed);
      return () => removeEventListener("storage", changed);
    },
  };
}

export const usePreference = <T>(p: Preference<T>): T => useSyncExternalStore(p.subscribe, p.get);

export const theme = preference("theme", ["system", "light", "dark"]);
export const language = preference("language", ["system", "en", "zh-Hans", "zh-Hant"]);
