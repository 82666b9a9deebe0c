import { type MouseEvent, useCallback, useEffect, useLayoutEffect, useRef, useState } from "react";

/** This near the end, in pixels, the view follows new text. */
const nearEnd = 40;
/** This near the start, older messages are fetched, well before they are needed. */
const nearStart = 2500;

/**
 * Keeps a transcript at its end while the reader is there, and still while they are not.
 * `first` names its oldest event, and `onNearStart` asks for older ones.
 */
export function useScroll(first: number | undefined, onNearStart: () => void) {
  const frame = useRef<HTMLDivElement>(null);
  const content = useRef<HTMLDivElement>(null);
  const following = useRef(true);
  const last = useRef({ top: 0, height: 0 });
  const [away, setAway] = useState(false);

  const toEnd = useCallback(() => {
    following.current = true;
    frame.current?.scrollTo({ top: frame.current.scrollHeight });
  }, []);

  const show = useCallback((element: Element) => {
    following.current = false;
    element.scrollIntoView({ block: element.clientHeight < frame.current!.clientHeight ? "center" : "start" });
  }, []);

  // Older messages have gone in above. Safari has no scroll anchoring, so it is done by hand everywhere.
  useLayoutEffect(() => {
    const view = frame.current!;
    if (following.current) toEnd();
    else view.scrollTop += view.scrollHeight - last.current.height;
    last.current = { top: view.scrollTop, height: view.scrollHeight };
    if (view.scrollTop < nearStart) onNearStart();
  }, [first, onNearStart, toEnd]);

  useEffect(() => {
    const view = frame.current!;
    const observer = new ResizeObserver(() => {
      const left = view.scrollHeight - view.scrollTop - view.clientHeight;
      if (following.current || left <= 2) toEnd();
      setAway(!following.current && left > nearEnd);
      last.current.height = view.scrollHeight;
    });
    observer.observe(view);
    observer.observe(content.current!);
    return () => observer.disconnect();
  }, [toEnd]);

  function onScroll(): void {
    const { scrollTop, scrollHeight, clientHeight } = frame.current!;
    const left = scrollHeight - scrollTop - clientHeight;
    // Only a move upwards lets go: growing text also leaves the end behind, for a frame.
    if (scrollTop < last.current.top && left > 2) following.current = false;
    else if (left < nearEnd) following.current = true;
    last.current.top = scrollTop;
    setAway(!following.current && left > nearEnd);
    if (scrollTop < nearStart) onNearStart();
  }

  /** What the reader unfolds must stay under their eyes. */
  function onClickCapture({ target }: MouseEvent): void {
    if ((target as Element).closest("[aria-expanded=false]")) following.current = false;
  }

  return { frame, content, away, toEnd, show, handlers: { onScroll, onClickCapture } };
}
