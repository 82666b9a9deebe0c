import { createContext } from "react";

/** What every part of a transcript needs to know of its conversation. */
export interface Chat {
  id: string;
  /** Thinking and tool calls start unfolded. */
  verbose: boolean;
  onTrace: (turn: number) => void;
}

export const ChatContext = createContext<Chat>({ id: "", verbose: false, onTrace: () => {} });
