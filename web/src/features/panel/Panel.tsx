import type { Turn } from "@/features/chat/log/turns";
import { useText as useChatText } from "@/features/chat/text";
import type { PanelView } from "@/features/chat/transcript/context";
import { Segments } from "@/ui/Field";
import { SidePanel } from "@/ui/SidePanel";
import { Browser } from "./Browser";
import { Previews } from "./Previews";
import { Terminal } from "./Terminal";
import { useText } from "./text";
import { WorkFolder } from "./WorkFolder";

interface PanelProps {
  id: string;
  turns: Turn[];
  /** What the running calls have written, by their ids. */
  output: Record<string, string>;
  view: PanelView;
  onView: (view: PanelView) => void;
  onClose: () => void;
}

const views = ["terminal", "files", "browser", "preview"] as const;

/** What the tools are working on. Only the chosen view is mounted, and a query polls only in a visible tab. */
export default function Panel({ id, turns, output, view, onView, onClose }: PanelProps) {
  const t = useText();
  const { panel } = useChatText();
  const newestResult = turns.flatMap((turn) => turn.events).findLast((e) => e.kind === "tool_result")?.seq;
  return (
    <SidePanel wide title={panel} onClose={onClose}>
      <div className="flex min-h-0 flex-1 flex-col gap-3 px-4 pb-4">
        <div>
          <Segments label={panel} value={view} choices={views.map((each) => [each, t[each]])} onChange={onView} />
        </div>
        {view === "terminal" && <Terminal id={id} turns={turns} output={output} />}
        {view === "files" && <WorkFolder id={id} />}
        {view === "browser" && <Browser id={id} />}
        {view === "preview" && <Previews id={id} version={newestResult} />}
      </div>
    </SidePanel>
  );
}
