import { createContext } from "react";

export type PanelView = "terminal" | "files" | "browser" | "preview";

/** What stands beside the chat: the trace, unfolded at a turn, or a view of the live panel. */
export type Side = { trace: number | "newest"; view?: never } | { view: PanelView; trace?: never };

/** What every part of a transcript needs to know of its conversation. */
export interface Chat {
  id: string;
  /** Thinking and tool calls start unfolded. */
  verbose: boolean;
  onSide: (side: Side) => void;
}

export const ChatContext = createContext<Chat>({ id: "", verbose: false, onSide: () => {} });
