import {
  File,
  FileArchive,
  FileCode,
  FileImage,
  FileMusic,
  FileSpreadsheet,
  FileText,
  FileVideoCamera,
  type LucideIcon,
  Presentation,
} from "lucide-react";
import type { Schema } from "@/api/client";

export type LibraryFile = Schema["LibraryFile"];

export const kinds: Record<LibraryFile["category"], { icon: LucideIcon; colour: string }> = {
  document: { icon: FileText, colour: "text-sky" },
  spreadsheet: { icon: FileSpreadsheet, colour: "text-good" },
  presentation: { icon: Presentation, colour: "text-ember" },
  image: { icon: FileImage, colour: "text-plum" },
  text: { icon: FileCode, colour: "text-soft" },
  audio: { icon: FileMusic, colour: "text-plum" },
  video: { icon: FileVideoCamera, colour: "text-plum" },
  archive: { icon: FileArchive, colour: "text-warn" },
  other: { icon: File, colour: "text-soft" },
};
