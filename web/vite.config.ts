import tailwind from "@tailwindcss/vite";
import react from "@vitejs/plugin-react";
import { readFileSync } from "node:fs";
import { defineConfig, type Plugin } from "vitest/config";

/** The fonts' licence must travel with them, and Vite lists only the scripts'. */
const fontLicences: Plugin = {
  name: "font-licences",
  generateBundle() {
    const texts = ["figtree", "newsreader", "jetbrains-mono"].map((font) =>
      readFileSync(`node_modules/@fontsource-variable/${font}/LICENSE`, "utf8"),
    );
    this.emitFile({ type: "asset", fileName: "font-licenses.txt", source: texts.join("\n\n") });
  },
};

export default defineConfig({
  plugins: [react(), tailwind(), fontLicences],
  resolve: { tsconfigPaths: true },
  build: {
    target: ["chrome123", "firefox128", "safari17.5"], // the first with light-dark()
    assetsInlineLimit: 0, // the content security policy allows no data: address
    modulePreload: { polyfill: false },
    license: { fileName: "licenses.txt" },
    reportCompressedSize: false,
    rolldownOptions: { output: { codeSplitting: { groups: [{ name: "libraries", test: /node_modules/, tags: ["$initial"] }] } } },
  },
  server: { proxy: { "/api": { target: `http://${process.env.HEARTH_LISTEN ?? "127.0.0.1:7420"}`, changeOrigin: false } } },
  test: { include: ["src/**/*.test.{ts,tsx}"] },
});
