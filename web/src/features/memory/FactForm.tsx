import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { navigate } from "wouter/use-browser-location";
import { api, byId, ok, refresh } from "@/api/client";
import { Confirm } from "@/ui/Dialog";
import { Select } from "@/ui/Field";
import { useCommonText } from "@/ui/text";
import { TextBox } from "@/ui/TextBox";
import { type Category, type Memory, memoryAddress } from "./data";
import { useCategoryNames, useText } from "./text";

/** Adds a fact, or corrects `old`. */
export function FactForm({ old, onClose }: { old?: Memory; onClose: () => void }) {
  const t = useText();
  const [text, setText] = useState(old?.text ?? "");
  const [category, setCategory] = useState(old?.category ?? "fact");
  const save = useMutation({
    async mutationFn() {
      const body = { text: text.trim(), category };
      const { id } = await ok(
        old ? api.PUT("/api/memories/{id}", { ...byId(old.id), body }) : api.POST("/api/memories", { body }),
      );
      if (old) navigate(memoryAddress(id), { replace: true });
      await refresh("memories");
    },
  });
  return (
    <Confirm title={old ? t.correct : t.add} verb={useCommonText().save} action={save} onClose={onClose}>
      <label className="grid gap-1.5">
        <span className="text-sm font-medium">{t.text}</span>
        <TextBox required value={text} onChange={setText} className="control max-h-[40dvh] min-h-20 py-2" />
      </label>
      <Select
        label={t.category}
        value={category}
        choices={Object.entries(useCategoryNames())}
        onChange={(next) => setCategory(next as Category)}
      />
      <p className="text-[13px] text-soft">{old ? t.correctWhy : t.inEveryPrompt}</p>
    </Confirm>
  );
}
