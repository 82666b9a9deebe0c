import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** Builds the real program, with the bundle in dist, unless HEARTH_BINARY names one. */
export default function build() {
  if (process.env.HEARTH_BINARY) return;
  const folder = mkdtempSync(join(tmpdir(), "hearth-build-"));
  process.env.HEARTH_BINARY = join(folder, "hearth");
  execFileSync("go", ["build", "-o", process.env.HEARTH_BINARY, "hearth/cmd/hearth"], {
    stdio: "inherit",
    env: { ...process.env, CGO_ENABLED: "0" },
  });
  return () => rmSync(folder, { recursive: true });
}
