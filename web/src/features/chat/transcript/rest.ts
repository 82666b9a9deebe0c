/**
 * A ref that lets the browser skip a turn while it is out of view. The turn is laid out in full
 * first, so that the browser keeps its true height: a guessed one would make scrolling jump.
 */
export function restOffScreen(turn: HTMLElement): () => void {
  turn.style.containIntrinsicHeight = "auto 12rem";
  let frame = requestAnimationFrame(() => {
    frame = requestAnimationFrame(() => (turn.style.contentVisibility = "auto"));
  });
  return () => {
    cancelAnimationFrame(frame);
    turn.style.contentVisibility = "";
  };
}
